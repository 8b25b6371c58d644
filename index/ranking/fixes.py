"""What speaks for and against each pull request being the fix."""

import numpy as np

from index.ranking.overlap import Overlap, held
from index.ranking.signals import ANYWHERE, OPENING, Signals, column, log_days, meaning_signals, word_signals
from index.search.candidates import DAY, Pool
from index.search.profile import Profile
from index.search.terms import token_terms


def fix_signals(pool: Pool) -> Signals:
    overlap, report, pulls = Overlap(pool), pool.report, pool.candidates
    signals = meaning_signals(pool) | word_signals(pool, overlap)
    signals |= {
        "group": np.arange(len(pulls), dtype=np.float64),
        "covered_words": overlap.coverage(OPENING, OPENING),
        "code_words": overlap.cosine(["code"], ["code"]),
        "names_failing_code": _names_failing_code(pool),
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
            "opened_before": 1.0 * (delay < 0),
            "closed_before": 1.0 * (closed_at < now),
            "closed_for": log_days(now - closed_at),
        }
    return signals


def failing_files(report: Profile, pull: Profile) -> list[str]:
    """The base names of the files that the pull request changes and the report fails in."""
    failing = {signature.file for signature in report.signatures if not signature.generic}
    return [name for path in pull.files if (name := path.rpartition("/")[2]) in failing] if failing else []


def _names_failing_code(pool: Pool) -> np.ndarray:
    """The rarity of the rarest innermost caller, pass or op that each pull request spells out."""
    names = (name for ours in pool.report.signatures[:2] for name in (*ours.callers[:3], ours.pass_name, ours.op))
    whole = [terms[0] for name in names if (terms := token_terms(name.rpartition("::")[2]))]
    known = np.isin(pool.terms, whole)
    texts = [pull.text.title + pull.text.prose + pull.text.code + pull.text.failure for pull in pool.candidates]
    return np.max(held(pool.terms[known], texts) * pool.rarity[known], axis=1, initial=0)
