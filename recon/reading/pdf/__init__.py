"""Invoices from PDFs and scans, with no template per carrier."""

from recon.reading.pdf.general import read_pages
from recon.reading.pdf.ladder import read_image, read_pdf
from recon.reading.pdf.scans import document_pages

__all__ = ["document_pages", "read_image", "read_pages", "read_pdf"]
