"""Text as people and programs really save it: numbers, dates, tables, TOML."""
