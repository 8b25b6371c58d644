from bot.commands.model import Command, Request
from bot.render.comment import similar_section, workaround_section
from bot.triage.model import Similar

_MOST_LISTED = 3


def worth_listing(request: Request) -> list[Similar]:
    """Someone asked, so the bar is lower than for a comment of seenit's own accord."""
    return [issue for issue in request.result.similar if issue.verdict != "weak" or issue.same_crash][:_MOST_LISTED]


def reply(request: Request, _words: str) -> str:
    if not (issues := worth_listing(request)):
        return "No similar report found."
    sections = similar_section(issues, request.result, request.workspace.projects), workaround_section(request.result)
    return "\n\n".join(filter(None, sections))


COMMAND = Command("similar", "reports that look like the same bug", reply)
