from bot.commands.model import Command, Request, UsageError
from bot.lookup.hits import MAX_QUERY_CHARS, Filters
from bot.lookup.search import search
from bot.render.markdown import code

_MOST_LISTED = 5


def reply(request: Request, words: str) -> str:
    if not 0 < len(words) <= MAX_QUERY_CHARS:
        raise UsageError(f"Say what to look for, in up to {MAX_QUERY_CHARS:,} characters: {COMMAND.usage}.")
    found = search(request.workspace, words, Filters(limit=_MOST_LISTED + 1), request.hidden)
    hits = [hit for hit in found if hit.ref != request.thread.ref][:_MOST_LISTED]
    if not hits:
        return f"Nothing found for {code(words)}."
    lines = (f"- {request.cite(hit.ref, hit.url, source_url=hit.url)} ({hit.state}) {code(hit.title)}" for hit in hits)
    return "\n".join([f"**Closest to** {code(words)}:", *lines])


COMMAND = Command("search", "issues and pull requests about these words", reply, "WORDS")
