"""recon reconciles carrier invoices overnight against delivery records and contracts."""
