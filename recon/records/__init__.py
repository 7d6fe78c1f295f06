"""What invoices are checked against: our own delivery records, and the carriers' contracts."""
