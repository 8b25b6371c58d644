"""Tables and migrations: the only source of truth."""
