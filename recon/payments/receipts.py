"""A copy of each export outside the store, so that a store put back from a backup does not pay it again."""

import json
from datetime import date, datetime
from pathlib import Path
from typing import Any

from recon.domain.problems import ReconError, Refused
from recon.store import Session, Store, exports, invoices
from recon.store.money_tables import ExportRow
from recon.text.files import replacing, sync_folder
from recon.workspace import Workspace


def write_receipt(db: Session, workspace: Workspace, export: ExportRow) -> None:
    payments = [payment._asdict() for payment in exports.payments_in(db, export)]
    with replacing(_folder(workspace) / f"{export.number}.json") as out:
        out.write(json.dumps({"export": export.model_dump(), "payments": payments}, default=str).encode())
    sync_folder(_folder(workspace))


def recall_exports(store: Store, workspace: Workspace) -> None:
    """Enter those that the store has forgotten. Refuses while it lacks an invoice that one of them paid."""
    written = sorted(int(path.stem) for path in _folder(workspace).glob("*.json") if path.stem.isdecimal())
    with store.reading() as db:
        if not written or written[-1] <= exports.last_number(db):
            return
    with store.writing() as db:
        last = exports.last_number(db)
        for number in (number for number in written if number > last):
            _recall(db, _folder(workspace) / f"{number}.json", workspace.root)


def _recall(db: Session, path: Path, root: Path) -> None:
    name = path.relative_to(root).as_posix()
    try:
        receipt = json.loads(path.read_bytes())
        head, payments = receipt["export"], [_with_dates(payment) for payment in receipt["payments"]]
        export = ExportRow(**head | {"at": datetime.fromisoformat(head["at"]), "filed": True})
    except (ValueError, KeyError, TypeError) as error:
        raise ReconError(f"{name} is damaged, so what export {path.stem} paid is unknown. Restore it.") from error
    ids = {}
    for key in dict.fromkeys(payment["key"] for payment in payments):
        if not invoices.key_is_taken(db, key):
            raise Refused(
                f"Export {export.number} paid {key}, which the store no longer knows. Run its batch again first. "
                f"To forget that export, and so pay its invoices again, delete {name}."
            )
        ids[key] = invoices.by_key(db, key).id
    exports.add(db, export, [payment | {"invoice_pk": ids[payment["key"]]} for payment in payments])


def _with_dates(payment: dict[str, Any]) -> dict[str, Any]:
    return payment | {name: date.fromisoformat(payment[name]) for name in ("invoice_date", "due_date") if payment[name]}


def _folder(workspace: Workspace) -> Path:
    return workspace.exports / ".receipts"
