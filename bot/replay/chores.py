"""Hold the labels that seenit would add, and its requests, against what the tracker's people did."""

from collections import Counter

from msgspec import Struct, field

from bot.claims.decide import sure_label, unasked_claims
from bot.claims.lacks import worth_asking
from bot.github.labels import is_among
from bot.replay.outcomes import Outcome
from bot.triage.components import component_labels
from bot.triage.model import Triage
from bot.triage.report import as_filed, report_of
from bot.workspace import Workspace
from index.logs.parts import asks_for_a_part, is_crash_report
from index.threads.model import Thread


class Chores(Struct):
    """Counted whether or not they are switched on."""

    labels: Counter[Outcome] = field(default_factory=Counter)
    asks: Counter[bool] = field(default_factory=Counter)  # by whether a person asked too
    missed_asks: int = 0


def judge_chores(chores: Chores, workspace: Workspace, issue: Thread, result: Triage) -> None:
    """`result` is the triage of the issue as it was filed: without its labels and comments."""
    if label := sure_label(result):
        has_others = component_labels(workspace, issue.repo, issue.labels)
        chores.labels["right" if is_among(label, issue.labels) else "wrong" if has_others else "unconfirmed"] += 1
    if result.reading and is_crash_report(issue.title, result.reading):
        person_asked = any(map(asks_for_a_part, report_of(issue).replies))
        if not unasked_claims(result) and worth_asking(as_filed(issue), result):
            chores.asks[person_asked] += 1
        else:
            chores.missed_asks += person_asked
