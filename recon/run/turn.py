"""One process decides at a time. A second waits for its turn, and takes over from one that died or froze."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from loguru import logger

from recon.domain.problems import ReconError
from recon.domain.stop import Stop
from recon.store import Store, claim
from recon.store.engine import StoreBusy, StoreError


@contextmanager
def our_turn(store: Store, stop: Stop, *, dry_run: bool, patient: bool = True) -> Iterator[Store | None]:
    """The store to write to, or None if the run had to stop before its turn came, or would not wait for it."""
    told = False
    while True:
        with ExitStack() as stack:
            try:
                ours = stack.enter_context(store.rehearsal()) if dry_run else store
                with ours.writing() as db:
                    holder, epoch = claim.holder(db), claim.take(db)
            except StoreBusy:
                holder, epoch = "one that keeps the store locked", None
            if epoch is not None:
                ours = ours.fenced(epoch)
                if not dry_run:
                    stack.enter_context(_alive(ours))
                yield ours
                return
        if patient and not told:
            logger.warning("Another run is at work ({}). Waiting for it to end.", holder)
            told = True
        if not (patient and stop.pause(0.5)):
            yield None
            return


@contextmanager
def _alive(store: Store) -> Iterator[None]:
    ended = threading.Event()

    def beat() -> None:
        with suppress(claim.ClaimLost):
            while not ended.wait(claim.HEARTBEAT_SECONDS):
                with suppress(StoreError), store.writing() as db:
                    claim.beat(db)

    heart = threading.Thread(target=beat, name="heartbeat", daemon=True)
    heart.start()
    try:
        yield
    finally:
        ended.set()
        heart.join()
        with suppress(ReconError), store.writing() as db:  # if this fails, the claim goes stale by itself
            claim.release(db)
