"""Invoices from PDFs and scans, with no template per carrier."""
