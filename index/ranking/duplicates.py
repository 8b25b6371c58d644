"""What speaks for and against each candidate being the same bug."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from index.links.groups import joined
from index.links.model import Link
from index.ranking.crashes import Agreement, compared
from index.ranking.overlap import Column, Overlap, set_cosine
from index.ranking.signals import OPENING, Signals, column, log_days, meaning_signals, word_signals
from index.search.candidates import DAY, Pool
from index.search.profile import Profile

_LEAST_REPOST_TERMS = 15


def duplicate_signals(pool: Pool, agreements: Sequence[Agreement], links: Sequence[Link]) -> Signals:
    overlap, report = Overlap(pool), pool.report
    signals = meaning_signals(pool) | word_signals(pool, overlap) | _crash_signals(pool, agreements)
    signals["comment_words"] = overlap.cosine(OPENING, ["talk"])
    signals["reproducer"] = np.sqrt(
        set_cosine(report.text.shingles, [other.text.shingles for other in pool.candidates], 10)
    )
    signals["repost"] = column(_is_repost(report, other) for other in pool.candidates)
    signals["comments"] = np.log1p(column(other.comment_count for other in pool.candidates))
    signals["same_author"] = column(bool(report.author) and other.author == report.author for other in pool.candidates)
    signals["author_knows_crash"] = np.full(len(agreements), (signals["same_crash"] * signals["same_author"]).max())
    signals |= _link_signals(pool, links, signals)
    return signals | _time_signals(pool, report.created_at, signals) if report.created_at else signals


def _is_repost(report: Profile, other: Profile) -> bool:
    """The digest leaves out the end of a long report, and terms leave out numbers; together they miss little."""
    ours, theirs = report.text, other.text
    same = report.views == other.views and (ours.prose, ours.shingles, ours.failure) == (
        theirs.prose,
        theirs.shingles,
        theirs.failure,
    )
    return same and len(ours.title + ours.prose + ours.code + ours.failure) // 4 >= _LEAST_REPOST_TERMS


def _crash_signals(pool: Pool, agreements: Sequence[Agreement]) -> Signals:
    ours = pool.report
    crashed = any(signature.is_crash for signature in ours.signatures)
    theirs_crashed = column(any(signature.is_crash for signature in other.signatures) for other in pool.candidates)
    of_crash = column(pair.ours is not None and pair.ours.is_crash for pair in agreements)
    message, other_message = (
        column(pair.message for pair in agreements),
        column(pair.other_message for pair in agreements),
    )
    return {
        "crashed": np.full(len(agreements), float(crashed)),
        "both_crashed": crashed * theirs_crashed,
        "crash_message": message * of_crash,
        "diagnostic": message * (1 - of_crash),
        "other_crash_message": other_message * of_crash,
        "other_diagnostic": other_message * (1 - of_crash),
        "trace": column(pair.trace for pair in agreements),
        "path": column(pair.path for pair in agreements),
        "comparable_traces": column(
            bool(pair.ours and pair.ours.callers and pair.theirs and len(pair.theirs.callers) > 1)
            for pair in agreements
        ),
        "same_file": column(
            compared(pair.ours.file, pair.theirs.file) > 0 if pair.ours and pair.theirs else 0 for pair in agreements
        ),
        "same_crash": column(pair.same_crash for pair in agreements),
        "parts_ways": column(pair.parts_ways for pair in agreements),
        "same_place": column(pair.same_place for pair in agreements),
        "other_caller": column(pair.other_caller for pair in agreements),
        "same_pass": column(pair.same_pass for pair in agreements),
        "same_op": column(pair.same_op for pair in agreements),
        "same_target": column(compared(ours.target, other.target) for other in pool.candidates),
        "same_platform": column(compared(ours.platform, other.platform) for other in pool.candidates),
    }


def _link_signals(pool: Pool, links: Sequence[Link], signals: Signals) -> Signals:
    """An issue's known duplicates are further descriptions of its bug."""
    refs = [other.ref for other in pool.candidates]
    place = {ref: at for at, ref in enumerate(refs)}
    links = [link for link in links if link.basis != "withdrawn"]
    pairs = [(link.subject, link.target) for link in links if link.role == "duplicate"]
    groups, copies = joined(pairs), {copy for copy, _ in pairs}
    group = column(min(place[member] for member in groups.get(ref, [ref]) if member in place) for ref in refs)
    likeness = signals["local_meaning"] + signals["words"] + (signals["crash_message"] + signals["trace"]) / 2
    neighbour = np.zeros(len(refs))
    for link in links:
        if link.subject in place and link.target in place:
            ends = [place[link.subject], place[link.target]]
            neighbour[ends] = np.maximum(neighbour[ends], likeness[ends[::-1]])
    fixed = {link.subject for link in links if link.role == "fix"}
    fixed_upstream = {link.subject for link in links if link.role == "fix" and link.target.repo != pool.report.repo}
    cited = Counter(link.target for link in links)
    return {
        "group": group,
        "group_size": np.log(column(len(groups.get(ref, [ref])) for ref in refs)),
        "group_likeness": _best_in_group(likeness, group) - likeness,
        "linked_likeness": neighbour,
        "is_copy": column(ref in copies for ref in refs),
        "has_fix": column(ref in fixed for ref in refs),
        "fixed_elsewhere": column(ref in fixed_upstream for ref in refs),
        "twins": np.log1p((group[:, None] != group) @ signals["same_crash"]),
        "cited": np.log1p(column(cited[ref] for ref in refs)),
    }


def _time_signals(pool: Pool, now: float, signals: Signals) -> Signals:
    """Open and closed are as of the report's date, since an old report can be triaged long after."""
    age = np.abs(now - column(other.created_at or now for other in pool.candidates))
    closed_at = column(other.closed_at or (np.inf if other.state == "open" else now) for other in pool.candidates)
    is_open = 1.0 * (closed_at > now)
    settled = 1 - _best_in_group(is_open, signals["group"])  # one closed as a duplicate of an open issue is not
    fixed_twins = signals["same_crash"] * settled
    others = signals["group"][:, None] != signals["group"]
    return {
        "age": log_days(age),
        "open": is_open,
        "group_open": 1 - settled - is_open,
        "closed_for": log_days(now - closed_at),
        "quiet_for": log_days(now - column(other.active_at or now for other in pool.candidates)),
        "same_hours": 1.0 * (age < DAY / 12),
        "same_author_same_day": signals["same_author"] * (age < DAY),
        "author_saw_it_closed": signals["same_author"] * settled,
        "fixed_before": signals["has_fix"] * settled,
        "crash_fixed_before": fixed_twins,
        # An assertion that has been fixed several times guards many bugs.
        "crash_fixed_often": np.log1p(others @ fixed_twins),
    }


def _best_in_group(values: Column, group: Column) -> Column:
    best: Column = np.where(group[:, None] == group, values, -np.inf).max(axis=1)
    return best
