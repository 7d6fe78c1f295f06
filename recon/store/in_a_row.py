"""Many short transactions on one SQLite connection.

SQLAlchemy's bookkeeping for a transaction costs a run a twentieth of its deciding. So it is left to take them all for
one, and only SQLite is told where each ends and the next begins.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import text
from sqlmodel import Session

from recon.store.prepared import Prepared

_BEGIN, _COMMIT = Prepared(text("BEGIN IMMEDIATE")), Prepared(text("COMMIT"))


class SessionInARow(Session):
    @contextmanager
    def next_transaction(self) -> Iterator[Session]:
        """It must end in `commit`, or in an exception."""
        try:
            if self.in_transaction():  # if not, the session begins one by itself
                _BEGIN.run(self)
            yield self
        except BaseException:
            self.close()  # which undoes the transaction
            raise
        self.expunge_all()  # others may change those rows before the next

    def commit(self) -> None:
        self.flush()
        _COMMIT.run(self)
