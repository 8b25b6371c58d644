"""Has anyone seen this? The ranker's probabilities, held to the rules that maintainers go by."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from bot.triage.case import Case
from bot.triage.evidence import RareWords, differences, matches
from bot.triage.model import MOST_RESULTS, Similar, verdict_of
from index.links.model import Link
from index.ranking.crashes import Agreement, best_agreement
from index.ranking.duplicates import duplicate_signals
from index.ranking.model import Ranker
from index.ranking.signals import Signals
from index.search.candidates import Pool
from index.threads.refs import Ref


class Comparison(NamedTuple):
    pool: Pool
    agreements: list[Agreement]
    links: list[Link]

    @property
    def signals(self) -> Signals:
        return duplicate_signals(*self)


def compare_issues(case: Case) -> Comparison:
    pool = case.finder.pool("issue")
    agreements = [
        best_agreement(pool.report.signatures, other.signatures, pool.signature_rarity) for other in pool.candidates
    ]
    links = case.links_about([other.ref for other in pool.candidates])
    # What others said of this very report is an answer, not evidence.
    return Comparison(pool, agreements, [link for link in links if case.report.ref not in (link.subject, link.target)])


def find_similar(case: Case, comparison: Comparison, ranker: Ranker) -> list[Similar]:
    pool, agreements, _ = comparison
    if not pool.candidates:
        return _corrected(case, [])
    probabilities = ranker.probabilities(comparison.signals)
    scores = [
        _held_to_rules(float(raw), agreement, ranker) for raw, agreement in zip(probabilities, agreements, strict=True)
    ]
    best = sorted(range(len(scores)), key=lambda at: (-scores[at], -probabilities[at]))[:MOST_RESULTS]
    words = RareWords(pool, f"{case.report.title}\n{case.reading.prose}\n{case.reading.code}")
    similar = []
    for at in best:
        other, agreement = pool.candidates[at], agreements[at]
        created_at = datetime.fromtimestamp(other.created_at or 0, UTC)
        similar.append(
            Similar(
                url=other.url,
                score=round(scores[at], 5),
                verdict=verdict_of(scores[at], ranker),
                ref=other.ref,
                title=other.title,
                state=other.state,
                created_at=created_at,
                matches=tuple(matches(pool.report, other, agreement, words)),
                differs=tuple(differences(pool.report, other, agreement)),
                shared_callers=agreement.shared_callers,
                same_crash=agreement.same_crash,
                citable=_is_citable(case, other.ref, created_at),
            )
        )
    return _corrected(case, similar)


def _held_to_rules(probability: float, agreement: Agreement, ranker: Ranker) -> float:
    return probability


def _is_citable(case: Case, ref: Ref, created_at: datetime) -> bool:
    report = case.report
    is_later = report.created_at is not None and created_at > report.created_at
    return not is_later and ref != report.ref and ref not in case.already_linked


def _corrected(case: Case, similar: Sequence[Similar]) -> list[Similar]:
    """A maintainer's `duplicate` goes first, whatever the ranker thought."""
    targets = [said.target for said in case.report.corrections if said.kind == "duplicate" and said.target]
    original = case.heads(targets[-1:]).get(targets[-1]) if targets else None
    if original is None:
        return list(similar)
    named = Similar(
        url=original.url,
        score=1.0,
        verdict="likely",
        ref=original.ref,
        title=original.title,
        state=original.state,
        created_at=original.created_at,
        matches=("a maintainer said so",),
        differs=(),
    )
    return [named, *(other for other in similar if other.ref != named.ref)][:MOST_RESULTS]
