"""Claude takes the invoices that code could not read. It may read and suggest: only code and people decide money."""
