"""What accounts payable is told to pay: what is due today, less what earlier exports paid."""
