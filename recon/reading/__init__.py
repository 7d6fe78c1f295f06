"""Bytes to invoices, a module a format."""

from recon.domain.problems import ReconError
from recon.reading.formats import read_bytes

__all__ = ["member_bytes", "read_bytes"]


def member_bytes(content: bytes, member: str | None) -> bytes:
    """The file that an invoice was read from, given its `member`: one inside an archive or a mail, or the whole.

    It is empty if it could not be unpacked. Raises ReconError if there is no such member.
    """
    if member is None:
        return content
    from recon.reading.bundles.members import members_of

    for each in members_of(content):
        if each.path == member:
            return each.content
    raise ReconError(f"The file holds no {member!r}.")
