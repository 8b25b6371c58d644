"""What speaks for and against each pull request being the fix."""

import numpy as np

from index.logs.names import base_name
from index.profile.model import Profile
from index.ranking.overlap import Overlap
from index.ranking.signals import ANYWHERE, OPENING, Signals, column, log_days, meaning_signals, word_signals
from index.search.candidates import DAY, Pool


def fix_signals(pool: Pool) -> Signals:
    overlap, report, pulls = Overlap(pool), pool.report, pool.candidates
    signals = meaning_signals(pool) | word_signals(pool, overlap)
    signals |= {
        "covered_words": overlap.coverage(OPENING, OPENING),
        "code_words": overlap.cosine(["code"], ["code"]),
        "touches_failing_file": column(bool(failing_files(report, pull)) for pull in pulls),
        "path_words": overlap.coverage(["title", "failure"], ["paths"]),
        "length": np.log1p(overlap.size(*ANYWHERE)),
        "has_code": column(bool(pull.text.code) for pull in pulls),
        "abandoned": column(pull.state == "closed" for pull in pulls),
    }
    if now := report.created_at:
        delay = column(pull.created_at or now for pull in pulls) - now
        closed_at = column(pull.closed_at or np.inf for pull in pulls)
        signals |= {
            "time_apart": np.log(np.abs(delay) / DAY + 0.02),
            "opened_after": log_days(delay),
            "opened_ahead": log_days(-delay),
            "same_hour": 1.0 * (np.abs(delay) < DAY / 24),
            "opened_before": 1.0 * (delay < 0),
            "closed_before": 1.0 * (closed_at < now),
            "closed_for": log_days(now - closed_at),
        }
    return signals


def failing_files(report: Profile, pull: Profile) -> list[str]:
    """The base names of the files that the pull request changes and the report fails in."""
    failing = {signature.file for signature in report.signatures if not signature.generic}
    return [name for path in pull.files if (name := base_name(path)) in failing] if failing else []
