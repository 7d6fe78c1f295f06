"""Several machines at one night: a run hands its files to workers, and they finish the night if the run dies."""
