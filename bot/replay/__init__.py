"""History as it happened: to score seenit, and to fit its rankers."""
