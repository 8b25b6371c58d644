"""Slash commands, a file each. `answer` runs them."""
