"""A person's decisions. The command line and the review site both come here."""
