"""A folder that only its owner may look into."""

import os
import stat
from contextlib import suppress
from pathlib import Path

_OTHERS = stat.S_IRWXG | stat.S_IRWXO


def make_private(folder: Path) -> None:
    """Make it if need be, and close whatever in it stands open, as after a checkout or a copy.

    Never raises: what can't be made fails later with a better message, and what isn't ours is not ours to close.
    """
    with suppress(OSError):
        folder.mkdir(mode=0o700, exist_ok=True)
        _close(str(folder), folder.stat())
        _close_within(str(folder))


def _close_within(folder: str) -> None:
    """A folder that was closed already is not entered: it may hold a receipt for every dispute ever made."""
    with os.scandir(folder) as entries:
        for entry in entries:
            with suppress(OSError):
                if not entry.is_symlink() and _close(entry.path, entry.stat()) and entry.is_dir():
                    _close_within(entry.path)


def _close(path: str, status: os.stat_result) -> bool:
    """Whether it stood open."""
    if status.st_mode & _OTHERS:
        Path(path).chmod(stat.S_IMODE(status.st_mode) & ~_OTHERS)
    return bool(status.st_mode & _OTHERS)
