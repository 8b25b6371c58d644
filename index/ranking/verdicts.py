"""The one decision: from a candidate's probability to its verdict, with the reason."""

from typing import Literal, NamedTuple

import numpy as np

from index.ranking.model import Ranker
from index.ranking.signals import Signals

Verdict = Literal["likely", "related", "weak"]
SignalValues = dict[str, float]  # one candidate's signals

SAME_REPRODUCER, SAME_PLACES = 0.8, 0.5
_ALIKE_TEXT, _OTHER_TRIGGER = 0.6, 0.85
_LEAST_TERMS = 4
_RECENT = np.log1p(7)  # days, as the signal counts them. A fix takes about so long to reach other builds.


class Judgement(NamedTuple):
    at: int  # the candidate's place in the pool
    score: float  # its probability, which no reason changes
    verdict: Verdict
    reason: str
    in_doubt: bool  # something rules `likely` out

    @property
    def rank(self) -> tuple[bool, float]:
        """To sort by: the likely ones first, and otherwise by probability."""
        return self.verdict != "likely", -self.score


def verdict_of(
    ranker: Ranker, score: float, *, doubt: str = "", proof: str = "", hint: str = ""
) -> tuple[Verdict, str]:
    """A `doubt` rules `likely` out, and else a `proof` is enough for it. A `hint` is enough for `related`."""
    if not doubt and (proof or score >= ranker.likely_at):
        return "likely", proof or "the evidence, taken together, is strong"
    if proof or hint or score >= ranker.related_at:
        return "related", doubt or hint or "the evidence is not enough to be sure"
    return "weak", doubt or "there is little evidence"


def give_verdicts(ranker: Ranker, signals: Signals, most: int) -> list[Judgement]:
    """The best `most` candidates, by their rank."""
    scores = ranker.probabilities(signals)
    order = np.argsort(-scores, kind="stable")
    proven = proven_among(signals)
    scores[proven] = ranker.given_proof(scores[proven])
    decisions = []
    for at in dict.fromkeys([*order[:most].tolist(), *sorted(proven, key=lambda at: -scores[at])]):
        grounds = _grounds(facts_of(signals, at)) if "same_failure" in signals else {}
        verdict, reason = verdict_of(ranker, scores[at], **grounds)
        decisions.append(Judgement(at, float(scores[at]), verdict, reason, bool(grounds.get("doubt"))))
    return sorted(decisions, key=lambda decision: decision.rank)[:most]


def proven_among(signals: Signals) -> list[int]:
    """The issues with the report's text, or with its log and nothing that tells the two apart."""
    if "same_failure" not in signals:
        return []
    provable = np.flatnonzero(signals["same_log"] + signals["whole_log"] + signals["repost"]).tolist()
    return [at for at in provable if (grounds := _grounds(facts_of(signals, at)))["proof"] and not grounds["doubt"]]


def facts_of(signals: Signals, at: int) -> SignalValues:
    return {name: values[at] for name, values in signals.items()}


def _grounds(facts: SignalValues) -> dict[str, str]:
    """What is plain to a maintainer, but too rare in any tracker's records for a model to learn."""
    is_same = bool(facts["same_failure"] or facts["whole_log"])
    may_differ = _may_differ(facts) if is_same else ""
    what = "op" if facts["only_the_op"] and not facts["whole_log"] else "log"
    same_log = f"it is the same {what}, and nothing tells the two apart" * (is_same and not may_differ)
    return {"doubt": _doubt(facts), "proof": "it is the same text" if facts["repost"] else same_log, "hint": may_differ}


def _doubt(facts: SignalValues) -> str:
    if facts["report_terms"] < _LEAST_TERMS and not facts["same_failure"]:
        return "the report says next to nothing"
    if facts["another_failure"]:
        return "the two failures differ"
    if facts["other_culprit"]:
        return "the two were traced to different commits"
    if facts["parts_ways"]:
        return "the same check fails on another path"
    if facts["both_crash"] and facts["other_trigger"] > _OTHER_TRIGGER and not _is_same_input(facts):
        return "the reproducers have next to nothing in common"
    is_alike = max(facts["reproducer"], facts["phrases"]) >= _ALIKE_TEXT
    if facts["only_generic"] and not is_alike:
        return "many bugs print this message"
    if facts["unreadable"] and not is_alike:
        return "a file can be unreadable for many reasons"
    if facts["other_compiler"] and not facts["repost"]:
        return "another compiler rejects that op"
    was_closed = facts["maybe_fixed_in_build"] or facts["settled"] * facts["upstream"]
    is_recent = facts.get("age", np.inf) < _RECENT
    if facts["only_the_op"] and was_closed and not is_recent and not is_alike:
        return "that issue was closed, and one op can be rejected for many reasons"
    return ""


def _may_differ(facts: SignalValues) -> str:
    """Why two reports of one specific failure may yet be two bugs."""
    if not facts["whole_log"]:
        if facts["maybe_fixed_in_build"] and facts["runs_main"]:
            return "that issue is closed, and this report runs the main branch"
        if facts["distinct_twins"] and (facts["both_crash"] or facts["only_the_op"]):
            return "other bugs have failed in this way too"
        if not facts["same_log"]:
            return "the two traces agree only in part"
    if facts["both_crash"] and facts["has_reproducer"] and not _is_same_input(facts):
        return "another input can reach the same crash through another bug"
    return "the two go back to different versions" if facts["other_since"] else ""


def _is_same_input(facts: SignalValues) -> bool:
    return facts["reproducer"] > SAME_REPRODUCER or facts["places"] > SAME_PLACES
