"""The opposite question: which open issues does this pull request fix?"""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from bot.triage.case import Case
from bot.triage.fixes import find_fixes
from bot.triage.model import Fix
from bot.triage.report import report_of
from bot.workspace import Workspace
from index.history.digests import runs_of
from index.logs.read import read_text
from index.profile.terms import unpacked
from index.ranking.signals import meaning_signals
from index.threads.model import Thread

_MOST_ISSUES_TRIED, _MOST_TESTED = 8, 4


def issues_fixed_by(workspace: Workspace, pull: Thread, hidden: frozenset[str] = frozenset()) -> list[Fix]:
    """The open issues that a pull request may fix. Each `Fix` is that pull request, with the issue as its `via`."""
    case = Case(workspace, report_of(pull), hidden, ["issue"])
    pool = case.finder.pool("issue")
    nearest = (pool.candidates[at] for at in np.argsort(-meaning_signals(pool)["local_meaning"]))
    linked = [link.ref for link in case.links.links(pull.ref, "guessed")]
    tried = list(dict.fromkeys([*linked, *(issue.ref for issue in nearest if issue.state == "open")]))
    issues = [issue for issue in workspace.store.get_many(tried) if issue.state == "open" and not issue.is_pull]
    issues.sort(key=lambda issue: tried.index(issue.ref))
    tested = _most_tested(workspace, pull, issues[_MOST_ISSUES_TRIED:])
    found = [
        replace(fix, via=issue.url)
        for issue in (*issues[:_MOST_ISSUES_TRIED], *tested)
        for fix in find_fixes(Case(workspace, replace(report_of(issue), repo=pull.repo), hidden, ["pull"]), ())
        if fix.ref == pull.ref and fix.role != "culprit"
    ]
    return sorted(found, key=lambda fix: (fix.basis == "inferred", -fix.score))


def _most_tested(workspace: Workspace, pull: Thread, issues: Sequence[Thread]) -> list[Thread]:
    """The few issues that have the most in common with the tests that the pull request adds."""
    stored = workspace.store.get(pull.ref) or pull
    tests = unpacked(stored.merged_tests or (stored.diff.tests if stored.diff else b""))
    shared = [np.isin(unpacked(runs_of(read_text(issue.body).code)), tests).sum() for issue in issues if tests.size]
    return [issues[at] for at in np.argsort(shared)[::-1][:_MOST_TESTED] if shared[at]]
