"""Markdown in which other people's text stays text."""

import re
from urllib.parse import quote

from bot.text import one_line, printable, quoted
from index.threads.refs import GITHUB

# GitHub acts on "Duplicate of", and seenit on its own command and marker, even where Markdown shows them as code.
_LIVE_PHRASE = re.compile(r"(?<=duplicate)\s+(?=of)|(?<=/)(?=seenit)|(?<=<)(?=!--)", re.IGNORECASE)
_RUNNER_COMMAND = re.compile(r"^[^\S\n]*:(?=:)|#(?=#\[)", re.MULTILINE)
_LIVE_CHARACTER = re.compile(r"[\\*_~|\[\]<>&@#$]|(?<=GH)-|:(?=//)|(?<=www)\.")


def code(text: str, most: int = 160) -> str:
    """A Markdown code span, in which GitHub renders no mention, reference, link or HTML."""
    return _defused(quoted(text, most)) if one_line(text) else ""


def block(text: str) -> str:
    """A fenced block that its text cannot close. Nor can the text command a workflow's runner, if a step prints it."""
    lines = _RUNNER_COMMAND.sub("\\g<0>\u2060", _defused(printable(text))).strip("\n")
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", lines))])
    return f"{fence}\n{lines}\n{fence}"


def sentence(text: str) -> str:
    """One of seenit's own sentences, which quotes reports only between backticks, as safe Markdown."""
    pieces = re.sub("``+", " ", text).split("`")  # two spans that touch would merge their backticks
    return "".join(code(piece) if at % 2 else _plain(piece) for at, piece in enumerate(pieces))


def link(label: str, url: str) -> str:
    """A link that leaves no "mentioned this" event on its target."""
    quiet = (
        url.replace(f"{GITHUB}/", "https://redirect.github.com/", 1) if re.search(r"/(issues|pull)/\d", url) else url
    )
    return f"[{label}]({quote(quiet, safe=':/#?=&%', errors='replace')})"


def _plain(text: str) -> str:
    # A word joiner is invisible, and parts `@` from a name and `#` from a number.
    return _LIVE_CHARACTER.sub(
        lambda match: f"\\{match[0]}" + "\u2060" * (match[0] in "@#-:."), _defused(printable(text))
    )


def _defused(text: str) -> str:
    return _LIVE_PHRASE.sub("\\g<0>\u2060", text)
