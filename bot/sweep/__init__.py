"""A repository's backlog, triaged: what could be closed, merged or moved. It changes nothing on GitHub."""

from bot.sweep.kept import decide, is_current, last_sweep, open_issue_count
from bot.sweep.run import sweep

__all__ = ["decide", "is_current", "last_sweep", "open_issue_count", "sweep"]
