"""Templates, and the filters that keep other people's text as text."""

from datetime import UTC, datetime
from typing import Any
from urllib.parse import urlencode

from fastapi.responses import HTMLResponse
from jinja2 import Environment, PackageLoader, StrictUndefined
from markdown_it import MarkdownIt
from markupsafe import Markup

from bot.actions.model import version_of
from bot.claims.decide import change_claim
from bot.render import answers
from bot.render.comment import FOOTER, change_line, short_name
from bot.render.figures import counted, percent, utc_time
from bot.render.links import relation
from bot.text import one_line, printable
from index.threads.refs import parse_ref

# An image would be fetched from wherever its author chose.
_MARKDOWN = (
    MarkdownIt("commonmark", {"html": False, "breaks": True}).enable(["table", "strikethrough"]).disable("image")
)
_UNITS = (("day", 86400), ("hour", 3600), ("minute", 60))


def page(template: str, status: int, **context: Any) -> HTMLResponse:
    text = _TEMPLATES.get_template(template).render({"session": None, "waiting": 0} | context)
    return HTMLResponse(text.encode(errors="replace"), status)


def markdown(text: str) -> Markup:
    """Nothing is redacted here: whoever approves a comment must see all that it would post."""
    body = text.removesuffix(FOOTER)
    footer = FOOTER.removeprefix("<sub>").removesuffix("</sub>")  # the only HTML that seenit writes
    small_print = f"<p><small>{_MARKDOWN.renderInline(footer)}</small></p>" if body != text else ""
    return Markup(_MARKDOWN.render(body) + small_print)


def clause(text: str) -> Markup:
    """One of seenit's own clauses, in which what comes from a report stands between backticks."""
    pieces = one_line(text, 1000).split("`")
    return Markup().join(
        Markup("<code>{}</code>").format(piece) if at % 2 else piece for at, piece in enumerate(pieces)
    )


def web_url(url: str) -> str:
    """A dump may give a thread any address."""
    return url if url.lower().startswith(("https://", "http://")) else "#"


def ago(moment: datetime | float) -> str:
    seconds = datetime.now(UTC).timestamp() - (moment.timestamp() if isinstance(moment, datetime) else moment)
    return next((f"{counted(int(seconds // size), unit)} ago" for unit, size in _UNITS if seconds >= size), "just now")


def _to(path: str, **query: object) -> str:
    return f"{path}?{urlencode(query)}"


def _printable(value: object) -> object:
    return printable(value) if type(value) is str else value


_TEMPLATES = Environment(
    loader=PackageLoader("webhooks.pages"),
    autoescape=True,
    finalize=_printable,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_TEMPLATES.globals |= {
    "to": _to,
    "change_line": change_line,
    "change_claim": change_claim,
    "answers": answers,
    "version_of": version_of,
    "relation": relation,
    "zip": zip,
}
_TEMPLATES.filters |= {
    function.__name__: function
    for function in (markdown, clause, web_url, ago, counted, percent, one_line, short_name, printable, parse_ref)
}
_TEMPLATES.filters |= {"number": "{:,}".format, "utc_time": utc_time, "day": "{:%Y-%m-%d}".format}
