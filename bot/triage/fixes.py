"""Is there a fix? Stated ones come from the report and its duplicates; the rest are inferred."""

from collections.abc import Collection, Iterator, Sequence
from itertools import chain
from typing import get_args

from bot.text import quoted
from bot.triage.case import Case
from bot.triage.inferred_fixes import infer_fixes
from bot.triage.model import MOST_CITED, MOST_RESULTS, Fix, Similar, rounded
from index.links.model import FACTS, KnownLink
from index.ranking.verdicts import Verdict
from index.threads.refs import Ref, is_among

_VERDICTS = get_args(Verdict)
TRUST = {"correction": 1.0, "record": 0.99, "stated": 0.97, "claimed": 0.85, "guessed": 0.8}
# A reporter wants what removes the bug first, then what avoids it, and last what caused it.
_ROLE_WORTH = {"fix": 1.0, "bump": 0.78, "workaround": 0.75, "culprit": 0.7}
_DEAD_END_WORTH = 0.3


def find_fixes(case: Case, similar: Sequence[Similar]) -> list[Fix]:
    # What a thread says of a pull request outranks a guess: a culprit resembles its bug as much as a fix does.
    best: dict[str, Fix] = {}
    for inferred in chain(_shown_by_git(case), infer_fixes(case) if "pull" in case.kinds else ()):
        best.setdefault(inferred.url, inferred)
    for stated in sorted(_stated(case, similar), key=lambda fix: (-_VERDICTS.index(fix.verdict), fix.score)):
        guess = best.get(stated.url)
        is_surer = guess and guess.basis == "inferred" and guess.role == stated.role and guess.score > stated.score
        if stated.verdict == "likely" or not is_surer:
            best[stated.url] = stated
    ranked = sorted(
        _still_on_the_branch(case, best.values()),
        key=lambda fix: (_VERDICTS.index(fix.verdict), fix.basis == "inferred" and fix.verdict != "weak", -fix.score),
    )
    return ranked[:MOST_RESULTS]


def _shown_by_git(case: Case) -> Iterator[Fix]:
    if case.histories:
        from bot.triage.missing_names import changes_for_missing_names

        yield from changes_for_missing_names(case)


def _still_on_the_branch(case: Case, fixes: Collection[Fix]) -> Iterator[Fix]:
    """People's words and GitHub's "merged" outlast a commit that a force-push took away."""
    dropped = case.workspace.store.history.dropped.all() if case.histories and fixes else {}
    gone = {
        Ref(repo, name, "thread" if name.isdigit() else "commit") for repo, names in dropped.items() for name in names
    }
    return (fix for fix in fixes if not is_among(fix.ref, gone))


def _stated(case: Case, similar: Sequence[Similar]) -> Iterator[Fix]:
    """A change keeps the role that it is known to have for this report: one issue's fix may be the next one's cause."""
    own = case.links.changes(case.report.ref, "guessed") if case.report.ref else []
    yield from (_as_fix(link, None) for link in own)
    known_roles = {link.ref: link.role for link in own if link.basis in FACTS}
    for issue in [issue for issue in similar if issue.verdict != "weak"][:MOST_CITED]:
        for link in case.links.changes(issue.ref, "guessed"):
            if known_roles.get(link.ref, link.role) == link.role:
                yield _as_fix(link, issue)


def _as_fix(link: KnownLink, issue: Similar | None) -> Fix:
    assert link.role != "duplicate" and link.role != "related"
    is_offered = link.state != "closed" and (issue is None or issue.verdict == "likely")
    worth = _DEAD_END_WORTH if link.state in ("closed", "reverted") else _ROLE_WORTH[link.role]
    return Fix(
        url=link.url,
        score=rounded((issue.score if issue else 1) * TRUST[link.basis] * worth),
        verdict="weak" if not is_offered else "likely" if link.basis in FACTS else "related",
        role=link.role,
        state=link.state,
        ref=link.ref,
        title=link.title or "",
        commit=link.commit,
        basis=link.basis,
        evidence=quoted(link.sentence, 300) if link.sentence else "",
        source_url=link.source_url,
        issue_closed=issue is not None and issue.state != "open",
        via=issue.url if issue else None,
    )
