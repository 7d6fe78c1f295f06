"""Looking after checkpoints/: pruning it, backing it up and restoring it."""
