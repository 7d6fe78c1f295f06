"""The agent's proof and the learned layouts on generated forms: python -m benchmarks.learned_layouts [FIRST COUNT]

No model is used. An oracle that knows the truth cites each form ("reading"), then cites it with one mistake that still
adds up ("spoiled"); the layout learned from it is tried on other invoices on that form ("sibling").
"""

import sys

from tests.agent.forms import tally


def main() -> int:
    first, count = map(int, sys.argv[1:] or (0, 200))
    counts = tally(range(first, first + count))
    for verdict, times in sorted(counts.items()):
        print(f"{verdict:50}{times:6}")
    return 1 if any(verdict.endswith(": wrong") for verdict in counts) else 0


if __name__ == "__main__":
    sys.exit(main())
