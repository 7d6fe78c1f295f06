"""What a run was asked to do, kept so that a worker can finish it."""

import os

from recon.store import Session, runs
from recon.store.tables import RunRow

MOST_TAKEOVERS = 5  # or a night that kills its runner would kill every worker in turn
# Without one that the run had, a worker would send disputes, or treat the agent's invoices, differently.
SECRETS = ("ANTHROPIC_API_KEY", "RECON_AGENT_KEY", "RECON_KEY_SECRET", "RECON_PORTAL_TOKEN", "RECON_SMTP_PASSWORD")


def leave_orders(db: Session, run: RunRow, batch_id: str | None, taken_over: int | None) -> None:
    """The run stands in for those that died at the same work."""
    run.orders = {"batch_id": batch_id, "secrets": [name for name in SECRETS if os.environ.get(name)]}
    run.takeovers_left = MOST_TAKEOVERS
    for earlier in runs.owed(db):
        if earlier.id == taken_over:
            run.takeovers_left = earlier.takeovers_left - 1
        if earlier.kind == run.kind and (batch_id is None or batch_id == batch_of(earlier)):
            earlier.takeovers_left = 0


def batch_of(run: RunRow) -> str | None:
    return (run.orders or {}).get("batch_id")


def secrets_lacking(run: RunRow) -> list[str]:
    return [name for name in (run.orders or {}).get("secrets", ()) if not os.environ.get(name)]
