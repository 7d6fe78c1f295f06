"""Each invoice's key, `batch_id:invoice_id`."""

import re
from itertools import count

from recon.store import Session, files, invoices
from recon.store.tables import InvoiceRow
from recon.text.inert import one_line


def key_for(db: Session, row: InvoiceRow) -> str:
    """`<carrier>-<number>`, or the file's digest where no number was read."""
    if not row.number:
        return free_key(db, f"{row.batch_id}:file-{files.get(db, row.file_id).sha256[:10]}")
    carrier = row.carrier_id or re.sub(r"\W+", "_", row.carrier_printed or "").strip("_")[:30] or "unknown"
    return free_key(db, f"{row.batch_id}:{carrier}-{one_line(row.number)[:80]}")


def free_key(db: Session, wanted: str) -> str:
    """Invoices are decided in a fixed order, so a second copy is `~2` wherever a crash fell."""
    keys = (wanted if copy == 1 else f"{wanted}~{copy}" for copy in count(1))
    return next(key for key in keys if not invoices.key_is_taken(db, key))
