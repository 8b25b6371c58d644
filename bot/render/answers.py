"""The three answers in a few words, the same in the terminal and on the pages."""

from typing import NamedTuple

from bot.render.figures import percent
from bot.triage.model import Fix, Similar, Triage
from index.links.model import FACTS
from index.ranking.verdicts import Verdict

NO_ISSUES = "seenit has no issue to compare with. `seenit sync` fetches them, given a GitHub token"
_MOST_COMPONENTS = 3
_EVEN_ODDS = 0.5


class ShortAnswer(NamedTuple):
    question: str
    answer: str
    sureness: Verdict


def chance(found: Similar | Fix) -> str:
    """Nothing where the verdict rests on a proof that the probability does not reflect, such as the very same log."""
    return "" if found.verdict == "likely" and found.score < _EVEN_ODDS else percent(found.score)


def seen_answer(result: Triage) -> ShortAnswer:
    question = "Seen before?"
    earlier = [issue for issue in result.similar if not issue.is_later]
    originals = [link for link in result.stated if not link.is_later]
    if any(link.basis in FACTS for link in originals):
        return ShortAnswer(question, "Yes", "likely")
    if any(issue.verdict == "likely" for issue in earlier):
        return ShortAnswer(question, "Yes, most likely", "likely")
    if originals:
        return ShortAnswer(question, "Someone thinks so", "related")
    if any(link.basis in FACTS for link in result.stated) or any(issue.verdict == "likely" for issue in result.similar):
        return ShortAnswer(question, "Reported again later", "related")
    if any(issue.same_crash for issue in earlier):
        return ShortAnswer(question, "The same failure, though perhaps from another cause", "related")
    if any(issue.verdict == "related" for issue in earlier):
        return ShortAnswer(question, "Perhaps", "related")
    if result.stated or any(issue.same_crash or issue.verdict == "related" for issue in result.similar):
        return ShortAnswer(question, "No, but perhaps reported again later", "weak")
    # The nearest issues are listed however far they are, so an empty list means that there were none to look at.
    return ShortAnswer(question, "Nothing is close" if result.similar else f"Not known. {NO_ISSUES}", "weak")


def owner_answer(result: Triage) -> ShortAnswer:
    owner = result.owner
    name = owner.name or owner.repo
    sureness: Verdict = "weak" if not name else "related" if owner.elsewhere else "likely"
    return ShortAnswer("Whose code?", name or "Not clear from this report", sureness)


def fix_answer(result: Triage) -> ShortAnswer:
    question = "Is there a fix?"
    if any(fix.is_settled and fix.verdict == "likely" for fix in result.fixes):
        return ShortAnswer(question, "Yes", "likely")
    if any(fix.verdict != "weak" and (fix.role != "culprit" or fix.replacement) for fix in result.fixes):
        return ShortAnswer(question, "Perhaps", "related")
    return ShortAnswer(question, "None is known", "weak")


def owner_facts(result: Triage) -> dict[str, str]:
    """Clauses by their labels."""
    owner = result.owner
    facts = {
        "misfiled": "not upstream code"
        if owner.not_upstream
        else f"it does not belong in {result.repo}" * owner.elsewhere,
        "why": owner.evidence or "nothing points away from where it was filed" * bool(owner.repo),
        "component": ", ".join(owner.components[:_MOST_COMPONENTS]),
        "code owners": owner.team,
        "file": owner.path,
        "failed in": owner.failed_in if owner.failed_in != owner.repo else "",
        "to be sure": owner.would_settle and f"add {owner.would_settle}",
    }
    return {label: fact for label, fact in facts.items() if fact}
