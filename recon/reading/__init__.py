"""Bytes to invoices, a module a format."""
