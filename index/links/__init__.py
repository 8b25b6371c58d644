"""Which pull request fixes, caused, works around or duplicates what, and who said so."""
