"""The nightly job: `python scheduler.py` is `recon schedule`, and takes the same options."""

import sys

from recon.cli import main

if __name__ == "__main__":
    sys.argv.insert(1, "schedule")
    main()
