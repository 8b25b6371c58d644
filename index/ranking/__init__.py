"""Signals about each candidate, and the learned models that weigh them."""
