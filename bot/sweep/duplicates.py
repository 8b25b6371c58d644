"""Open issues that look like one bug."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import timedelta
from itertools import combinations, product

from bot.sweep.model import Cited, DuplicatePair, Finding, cited
from bot.sweep.quotations import quotations_for, quoted_threads
from bot.triage.case import Case
from bot.triage.fixes import TRUST
from bot.triage.model import Similar
from index.links.model import KnownLink, is_at_least
from index.logs.model import History
from index.store.decisions import Proposal
from index.threads.authors import human_comments
from index.threads.model import Thread
from index.threads.refs import Ref, parse_ref

_MORE_LIKELY_THAN_NOT = 0.5  # a person asked for the list, and reads it before anything is closed
_ONE_SITTING = timedelta(days=2)


def duplicate_pairs(case: Case, issue: Thread, similar: Sequence[Similar]) -> Iterator[DuplicatePair]:
    """By the ranking, by what people said and then forgot to close, or by a guess that the ranking bears out."""
    links = case.links.links(issue.ref, "guessed")
    said = {link.ref: link for link in links if link.role == "duplicate" and link.direction == "subject"}
    ranked = {other.ref: other for other in similar if other.verdict != "weak" or other.ref in said}
    for original in case.links.heads([*said, *ranked]).values():
        if original.state != "open" or original.repo != issue.repo or original.is_pull:
            continue
        link, other = said.get(original.ref), ranked.get(original.ref)
        quotations = quotations_for(case.workspace.store, link.source_url, link.sentence) if link else ()
        ends, quoted = (cited(original), cited(issue)), (quotations, quoted_threads(quotations))
        if link and _is_believed(link, other, (issue, case.workspace.store.get(original.ref) or original)):
            yield DuplicatePair(TRUST[link.basis], *ends, "one is called a duplicate of the other", *quoted)
        if other and _is_close(other, is_guessed=link is not None) and not _is_of_a_series(issue, original, other):
            evidence = "; ".join(other.matches) + "".join(f"; but {differs}" for differs in other.differs[:1])
            yield DuplicatePair(other.score, *ends, evidence, quotations, (*quoted[1], *filter(None, [other.through])))


def _is_believed(link: KnownLink, other: Similar | None, threads: Sequence[Thread]) -> bool:
    """A duplicate that stays open was often disputed. If the talk went on, the ranking must see a likeness."""
    if is_at_least(link.basis, "record"):
        return True
    if link.basis == "guessed":
        return False
    if other and other.verdict != "weak":
        return True
    where = (thread for thread in threads if thread.ref == parse_ref(link.source_url))
    went_on = any(said.created_at > link.at for thread in where for said in human_comments(thread))
    is_refuted = link.basis == "claimed" and other is not None and other.in_doubt
    return not (went_on or is_refuted)


def _is_close(other: Similar, *, is_guessed: bool) -> bool:
    """An issue whose author linked the other one was filed apart on purpose, and is not `citable`."""
    is_probable, is_plain = other.score >= _MORE_LIKELY_THAN_NOT, not other.in_doubt
    is_borne_out = is_guessed and (is_probable or (other.same_crash and is_plain))
    return other.citable and (other.verdict == "likely" or (is_probable and is_plain) or is_borne_out)


def _is_of_a_series(issue: Thread, original: Thread, other: Similar) -> bool:
    """Reports that one person filed in one sitting read alike, but that person saw a reason to keep them apart."""
    is_one_sitting = issue.author == original.author != "" and issue.created_at - original.created_at < _ONE_SITTING
    return is_one_sitting and issue.title != original.title and not other.same_crash


def duplicate_groups(
    pairs: Sequence[DuplicatePair], histories: Mapping[Ref, History], dismissed: Sequence[Proposal]
) -> Iterator[Finding]:
    """What was dismissed stays a group of its own, so that a new report does not bring it back."""
    refused = {frozenset(two) for proposal in dismissed for two in combinations(proposal.issues, 2)}
    old, new = list[DuplicatePair](), list[DuplicatePair]()
    for pair in sorted(pairs, key=lambda pair: (-pair.score, pair.later.ref, pair.earlier.ref)):
        (old if frozenset((pair.earlier.ref, pair.later.ref)) in refused else new).append(pair)
    yield from _joined(old, histories, set())
    yield from _joined(new, histories, refused)


def _joined(
    pairs: Sequence[DuplicatePair], histories: Mapping[Ref, History], refused: set[frozenset[Ref]]
) -> Iterator[Finding]:
    """The surest pairs come first. No group holds two issues that were traced to different commits."""

    def are_apart(one: Cited, other: Cited) -> bool:
        return frozenset((one.ref, other.ref)) in refused or histories[one.ref].other_culprit(histories[other.ref])

    kept: list[DuplicatePair] = []
    groups: dict[Cited, set[Cited]] = {}
    for pair in pairs:
        ours, theirs = (groups.get(issue, {issue}) for issue in (pair.earlier, pair.later))
        if ours is not theirs and not any(are_apart(*two) for two in product(ours, theirs)):
            groups.update(dict.fromkeys(ours | theirs, ours | theirs))
            kept.append(pair)
    joins: dict[int, list[DuplicatePair]] = {}
    for pair in kept:
        joins.setdefault(id(groups[pair.earlier]), []).append(pair)
    for best, *rest in joins.values():
        which = f"`#{best.earlier.ref.id}` and `#{best.later.ref.id}` are closest: " * bool(rest)
        yield Finding(
            kind="duplicates",
            score=best.score,
            issues=tuple(sorted(groups[best.earlier], key=lambda issue: issue.ref.number)),
            evidence=which + best.evidence,
            quotations=tuple(dict.fromkeys(said for pair in (best, *rest) for said in pair.quotations)),
            rests_on=tuple(dict.fromkeys(ref for pair in (best, *rest) for ref in pair.rests_on)),
        )
