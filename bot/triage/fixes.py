"""Is there a fix? Stated ones come from the report and its duplicates; the rest are inferred."""

from collections.abc import Collection, Iterator, Sequence

import numpy as np
from msgspec.structs import replace

from bot.triage.case import Case
from bot.triage.evidence import RareWords, quoted
from bot.triage.model import MOST_RESULTS, Fix, Similar, verdict_of
from bot.workspace import Workspace
from index.links.chain import follow_links
from index.links.model import KnownLink
from index.links.pulls import names_of, pull_role, pull_state
from index.ranking.fixes import fix_signals
from index.ranking.model import Ranker
from index.search.candidates import Pool
from index.search.profile import Profile
from index.search.terms import token_terms, unpacked
from index.threads.model import Thread

_TRUST = {"correction": 1.0, "record": 0.99, "stated": 0.97, "guessed": 0.8}
# A reporter wants what removes the bug first, then what avoids it, and last what caused it.
_ROLE_WORTH = {"fix": 1.0, "bump": 0.95, "workaround": 0.9, "culprit": 0.8}
_DEAD_END_WORTH = 0.3
_BUMP_NAMING_SYMBOL = 0.8
_MOST_FOLLOWED = 3


def find_fixes(case: Case, similar: Sequence[Similar], pool: Pool, ranker: Ranker) -> list[Fix]:
    best: dict[str, Fix] = {}
    stated = list(_stated(case, similar))
    for fix in sorted([*stated, *_inferred(case, pool, ranker)], key=lambda fix: -fix.score):
        # What a thread says of a pull request outranks a guess: a culprit resembles its bug as much as a fix does.
        said = next((other for other in stated if other.url == fix.url), fix)
        best.setdefault(fix.url, replace(said, score=fix.score) if fix.basis == "inferred" else fix)
    return sorted(
        best.values(),
        key=lambda fix: (fix.verdict == "weak", fix.basis == "inferred" and fix.verdict != "weak", -fix.score),
    )[:MOST_RESULTS]


def issues_fixed_by(workspace: Workspace, pull: Thread, hidden: Collection[str] = ()) -> list[Fix]:
    """The open issues that a pull request may fix. Each `Fix` is that pull request, with the issue as its `via`."""
    raise NotImplementedError


def _stated(case: Case, similar: Sequence[Similar]) -> Iterator[Fix]:
    if case.report.ref:
        for link in follow_links(case.report.ref, case):
            yield from _as_fix(link, None)
    for issue in similar[:_MOST_FOLLOWED]:
        if issue.verdict != "weak":
            for link in follow_links(issue.ref, case):
                yield from _as_fix(link, issue)


def _as_fix(link: KnownLink, issue: Similar | None) -> Iterator[Fix]:
    if link.role == "duplicate" or link.basis not in _TRUST:
        return
    worth = _DEAD_END_WORTH if link.state in ("closed", "reverted") else _ROLE_WORTH[link.role]
    yield Fix(
        url=link.url,
        score=round((issue.score if issue else 1) * _TRUST[link.basis] * worth, 5),
        verdict="weak" if link.state == "closed" else issue.verdict if issue else "likely",
        role=link.role,
        state=link.state,
        ref=link.ref,
        title=link.title or "",
        commit=link.commit,
        basis=link.basis,
        evidence=quoted(link.sentence, 300) if link.sentence else "",
        source_url=link.source_url,
        via=issue.url if issue else None,
    )


def _inferred(case: Case, pool: Pool, ranker: Ranker) -> Iterator[Fix]:
    if not pool.candidates:
        return
    scores = ranker.probabilities(fix_signals(pool))
    symbols = [_missing_symbol_in(case, pull) for pull in pool.candidates]
    best = np.lexsort((-scores, [not symbol for symbol in symbols]))[: MOST_RESULTS + 5].tolist()
    heads = case.heads([pool.candidates[at].ref for at in best])
    history = case.links_about([name for head in heads.values() for name in names_of(head)])
    words = RareWords(pool, f"{case.report.title}\n{case.reading.prose}\n{case.reading.code}")
    for at in best:
        pull = pool.candidates[at]
        if head := heads.get(pull.ref):
            role, state, score = pull_role(head), pull_state(head, history), float(scores[at])
            evidence = _evidence(case, pull, words)
            if symbols[at] and role == "bump" and state == "merged":
                score, evidence = max(score, _BUMP_NAMING_SYMBOL), f"it deals with {quoted(symbols[at])}"
            yield Fix(
                url=pull.url,
                score=round(score, 5),
                verdict=verdict_of(score, ranker),
                role=role,
                state=state,
                ref=pull.ref,
                title=pull.title,
                commit=head.merge_commit,
                basis="inferred",
                evidence=evidence,
            )


def _missing_symbol_in(case: Case, pull: Profile) -> str:
    """The symbol that the report's build lacks, if a pull request of the same project names it."""
    symbols = [failure.symbol.rpartition("::")[2] for failure in case.reading.failures[:5] if failure.symbol]
    if not symbols or case.report.repo not in (None, pull.repo):
        return ""
    theirs = unpacked(pull.text.title + pull.text.prose + pull.text.code + pull.text.talk)
    return next((symbol for symbol in symbols if (terms := token_terms(symbol)) and terms[0] in theirs), "")


def _evidence(case: Case, pull: Profile, words: RareWords) -> str:
    failing = {signature.file for signature in case.profile.signatures}
    touched = [f"it changes {quoted(name)}" for path in pull.files if (name := path.rpartition("/")[2]) in failing]
    shared = words.shared_with(pull)
    return "; ".join([*touched[:1], f"both mention {shared}" if shared else "a similar description"])
