"""From a disputed invoice to a claim that the carrier holds exactly once."""
