"""The only code that talks to GitHub: sync, read, post."""
