"""What the words on an invoice mean. The words themselves are in a data file for each language."""

from recon.reading.vocabulary.kinds import kind_of

__all__ = ["kind_of"]
