"""Seeded fuzzing: short by default, and longer with RECON_FUZZ=EXAMPLES."""

import os

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

fuzzed = settings(
    max_examples=int(os.environ.get("RECON_FUZZ", "60")),
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)


def made_of(*pieces, most=12):
    """Text from the pieces that a parser cares about, and now and then any character."""
    return st.lists(st.sampled_from(pieces) | st.sampled_from(pieces) | st.characters(), max_size=most).map("".join)
