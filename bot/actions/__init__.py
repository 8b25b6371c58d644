"""Comments are decided, then approved, then done. Each has a key, so that nothing happens twice."""
