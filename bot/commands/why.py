from collections.abc import Iterator

from bot.claims.decide import issue_claims, owner_claim
from bot.commands import fixes
from bot.commands.model import Command, Request
from bot.render.figures import percent
from bot.render.markdown import code, sentence
from index.threads.refs import parse_ref

_MOST_LISTED = 3


def reply(request: Request, _words: str) -> str:
    request.note(owner=owner_claim(request.result))
    sections = {
        "Read from the report": list(_failures(request)) or ["No crash or error log."],
        "Closest reports": list(_similar(request)) or ["None stored."],
        "Fixes": list(_fixes(request)) or ["None found."],
        "Owner": [sentence(request.result.owner.evidence) or "No evidence."],
    }
    return "\n\n".join(f"**{title}**\n" + "\n".join(f"- {line}" for line in lines) for title, lines in sections.items())


def _failures(request: Request) -> Iterator[str]:
    reading = request.result.reading
    for failure in reading.failures[:_MOST_LISTED] if reading else ():
        callers = ", ".join(map(code, failure.signature.callers[:_MOST_LISTED]))
        what = f"{failure.kind.capitalize()} {code(failure.message)}".rstrip()
        yield f"{what}, through {callers}" if callers else what


def _similar(request: Request) -> Iterator[str]:
    for issue in request.result.similar[:_MOST_LISTED]:
        request.note(*issue_claims([issue], request.result))
        parts = [
            f"{request.cite(issue.ref, issue.url)}: {issue.verdict}, {percent(issue.score)}: {sentence(issue.reason)}."
        ]
        for label, clauses in (("Matches", issue.matches), ("Differs", issue.differs)):
            if clauses:
                parts.append(f"{label}: {sentence('; '.join(clauses))}.")
        yield " ".join(parts)


def _fixes(request: Request) -> Iterator[str]:
    for fix in fixes.worth_listing(request):
        ref, url = (parse_ref(fix.via), fix.via) if request.thread.is_pull and fix.via else (fix.ref, fix.url)
        cited = request.cite(ref or fix.ref, url, fix.source_url)
        yield f"{cited}: {fix.role}, {percent(fix.score)}, {fixes.basis_of(fix)}."


COMMAND = Command("why", "the evidence behind the answers", reply)
