"""Bytes to invoices, a module a format."""

from recon.reading.formats import read_bytes

__all__ = ["read_bytes"]
