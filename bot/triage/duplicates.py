"""Has anyone seen this?"""

from collections.abc import Sequence
from datetime import UTC, datetime

import numpy as np
from msgspec.structs import asdict

from bot.text import quoted
from bot.triage.case import Case
from bot.triage.evidence import Pair, differences, matches
from bot.triage.model import MOST_RESULTS, Similar, Stated, rounded
from bot.triage.shared_words import RareWords
from index.ranking.comparison import Comparison
from index.ranking.duplicates import duplicate_signals
from index.ranking.signals import Signals
from index.ranking.verdicts import Judgement, facts_of, give_verdicts
from index.threads.refs import Ref, renamed

_SAID_SO = "a maintainer said so"


def compare_issues(case: Case) -> Comparison:
    pool, report = case.finder.pool("issue"), case.report
    links = case.links.among([other.ref for other in pool.candidates], "stated")
    return Comparison(
        pool,
        # What others said of this very report is an answer, not evidence.
        [link for link in links if report.ref not in (link.subject, link.target)],
        case.projects,
        case.built_by,
    )


def find_similar(case: Case, comparison: Comparison) -> list[Similar]:
    """Later issues are ranked apart, as copies of this very report would else crowd out its original."""
    pool, filed_at = comparison.pool, case.profile.created_at or np.inf
    words = RareWords(pool, case.reading.prose, case.reading.code)
    is_later = np.array([(other.created_at or 0) > filed_at for other in pool.candidates], bool)
    judged = []
    for part in (comparison.of(pool.only(kept)) for kept in (~is_later, is_later) if kept.any()):
        signals = duplicate_signals(part)
        decisions = give_verdicts(case.workspace.weights.for_duplicates(case.profile), signals, MOST_RESULTS)
        judged += [(each, part, signals) for each in decisions]
    judged.sort(key=lambda each: each[0].rank)
    return _corrected(case, [_similar(case, *each, words) for each in judged[:MOST_RESULTS]])


def _similar(case: Case, decision: Judgement, comparison: Comparison, signals: Signals, words: RareWords) -> Similar:
    facts = facts_of(signals, decision.at)
    other, agreement = comparison.pool.candidates[decision.at], comparison.agreements[decision.at]
    pair, is_telling = Pair(case.profile, other, agreement, facts), decision.verdict != "weak"
    created_at = datetime.fromtimestamp(other.created_at or 0, UTC)
    chain = case.links.originals(other.ref, "stated") if facts["is_copy"] and is_telling else []
    group = comparison.groups[other.ref]
    twins = (
        ref
        for ref, own in zip(comparison.groups, comparison.agreements, strict=True)
        if ref in group and own.same_failure
    )
    through = None if agreement.same_failure else next(twins, None)
    evidence = [f"its duplicate `{through}` has the same failure"] * bool(through) + matches(pair, words)
    if is_telling and not (through or agreement.same_failure or facts["repost"]):
        evidence.append(f"it was reported as {quoted(other.title, 160)}")
    return Similar(
        url=other.url,
        score=rounded(decision.score),
        verdict=decision.verdict,
        reason=decision.reason,
        ref=other.ref,
        title=other.title,
        state=other.state,
        created_at=created_at,
        matches=tuple(evidence),
        differs=() if through else tuple(differences(pair)),
        shared_callers=agreement.shared_callers,
        same_crash=agreement.same_failure,
        same_signature=agreement.ours is not None and agreement.ours == agreement.theirs,
        in_doubt=decision.in_doubt,
        is_later=_is_later(case, other.ref, created_at),
        citable=_is_citable(case, other.ref, created_at)
        and not (group | {link.ref for link in chain}) & case.already_linked,
        original=chain[-1] if chain and _is_citable(case, chain[-1].ref, _filed_at(case, chain[-1].ref)) else None,
        through=through,
    )


def stated_duplicates(case: Case) -> tuple[Stated, ...]:
    links = case.links.links(case.report.ref, "guessed") if case.report.ref else ()
    said = (link for link in links if link.role == "duplicate" and link.ref.kind == "thread")
    return tuple(Stated(**asdict(link), is_later=_is_later(case, link.ref, _filed_at(case, link.ref))) for link in said)


def _is_later(case: Case, ref: Ref, created_at: datetime | None) -> bool:
    report = case.report
    is_later = report.created_at and created_at and created_at > report.created_at
    if report.ref and report.ref.repo == ref.repo:  # numbers also order reports that were filed in the same second
        is_later = is_later or (created_at in (None, report.created_at) and ref.number >= report.ref.number)
    return bool(is_later)


def _is_citable(case: Case, ref: Ref, created_at: datetime | None) -> bool:
    return not _is_later(case, ref, created_at) and ref not in case.already_linked


def _filed_at(case: Case, ref: Ref) -> datetime | None:
    head = case.links.heads([ref]).get(ref)
    return head.created_at if head else None


def _corrected(case: Case, similar: Sequence[Similar]) -> list[Similar]:
    """A maintainer's `duplicate` goes first, whatever the ranker thought."""
    targets = [
        renamed(said.target, case.projects.canonical)
        for said in case.report.corrections
        if said.kind == "duplicate" and said.target
    ]
    original = case.links.heads(targets[-1:]).get(targets[-1]) if targets else None
    if original is None:
        return list(similar)
    named = Similar(
        url=original.url,
        score=1.0,
        verdict="likely",
        reason=_SAID_SO,
        ref=original.ref,
        title=original.title,
        state=original.state,
        created_at=original.created_at,
        matches=(_SAID_SO,),
        differs=(),
    )
    return [named, *(other for other in similar if other.ref != named.ref)][:MOST_RESULTS]
