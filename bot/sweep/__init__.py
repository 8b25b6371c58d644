"""A repository's backlog, triaged: what could be closed, merged or moved. It changes nothing on GitHub."""

from bot.sweep.model import SECTIONS, Cited, Finding, Sweep
from bot.sweep.run import is_current, last_sweep, open_issue_count, sweep

__all__ = ["SECTIONS", "Cited", "Finding", "Sweep", "is_current", "last_sweep", "open_issue_count", "sweep"]
