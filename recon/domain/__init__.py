"""The words of the business: frozen, typed, and free of I/O."""
