"""Which part of a project a report is about, in that project's own label names."""
