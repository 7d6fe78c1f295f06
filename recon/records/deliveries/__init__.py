"""The shipper's own delivery records: any number of CSV, XLSX or X12 214 files, indexed once."""

from recon.records.deliveries.index import DeliveryIndex, open_deliveries

__all__ = ["DeliveryIndex", "open_deliveries"]
