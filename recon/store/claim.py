"""Which process may decide. Taking over raises a counter that every checkpoint checks."""

import socket
from datetime import timedelta

import psutil
from sqlalchemy import bindparam, select, update
from sqlmodel import Session, col

from recon.domain.problems import ReconError
from recon.store.tables import ClaimRow, now

HEARTBEAT_SECONDS = 5
STALE_SECONDS = 30

_LOCK = select(col(ClaimRow.epoch)).with_for_update()
_NEXT_PLACE = update(ClaimRow).values(last_place=ClaimRow.last_place + 1).returning(col(ClaimRow.last_place))
_BEAT = update(ClaimRow).values(heartbeat=bindparam("at"))


class ClaimLost(ReconError):
    """This run was taken for dead, and another has taken over."""


def lock(db: Session, epoch: int | None) -> None:
    current = db.connection().scalar(_LOCK)
    if epoch is not None and epoch != current:
        raise ClaimLost("This run stood still for too long, and another has taken over. It wrote nothing more.")


def holder(db: Session) -> str | None:
    """The live process that holds the claim, in words."""
    claim = db.get_one(ClaimRow, 1)
    if claim.owner is None or claim.heartbeat is None or now() - claim.heartbeat > timedelta(seconds=STALE_SECONDS):
        return None
    host, pid, _ = claim.owner.rsplit(" ", 2)
    if host == socket.gethostname() and _name_of(int(pid)) != claim.owner:
        return None
    return f"process {pid} on {host}"


def take(db: Session) -> int | None:
    """The new epoch, or None while a live process holds the claim."""
    if holder(db):
        return None
    claim = db.get_one(ClaimRow, 1)
    claim.epoch += 1
    claim.owner, claim.heartbeat = _name_of(None), now()
    return claim.epoch


def beat(db: Session) -> None:
    db.connection().execute(_BEAT, {"at": now()})


def release(db: Session) -> None:
    db.get_one(ClaimRow, 1).owner = None


def next_place(db: Session) -> int:
    return db.connection().execute(_NEXT_PLACE).scalar_one()


def _name_of(pid: int | None) -> str | None:
    """Process ids are used again, so the name includes how long after boot the process started."""
    try:
        process = psutil.Process(pid)
        if process.status() == psutil.STATUS_ZOMBIE:
            return None
        return f"{socket.gethostname()} {process.pid} {process.create_time() - psutil.boot_time():.1f}"
    except psutil.NoSuchProcess:
        return None
