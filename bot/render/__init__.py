"""A Triage as a comment, as JSON, or for the terminal."""
