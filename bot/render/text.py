"""Keep other people's text as text, wherever seenit shows it."""

import re

from index.threads.refs import GITHUB

_ESCAPE_SEQUENCE = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)?)")
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_SECRET = re.compile(
    r"(?:gh[pousr]_|github_pat_|glpat-|xox[abprs]-|\beyJ)[\w.-]{12,}"
    r"|\b(?:hf_|sk-(?:[a-z]+\d*-){0,2})[A-Za-z0-9]{20}[\w-]*|\bAKIA[A-Z0-9]{16}"
    r"|(?<=://)[^/\s@]{1,200}(?=@)"
    r"|(?i:(?<=bearer )|(?<=token=)|(?<=secret=)|(?<=password=)|(?<=api_key=))[\w.+/=-]{8,}"
)
# GitHub acts on "Duplicate of", and seenit on its own command and marker, even where Markdown shows them as code.
_LIVE_PHRASE = re.compile(r"(?<=duplicate)\s+(?=of)|(?<=/)(?=seenit)|(?<=<)(?=!--)", re.IGNORECASE)
_LIVE_CHARACTER = re.compile(r"[\\*_~|\[\]<>&@#$]|(?<=GH)-|:(?=//)|(?<=www)\.")


def printable(text: str) -> str:
    """Without escape sequences, control characters or secrets."""
    return _SECRET.sub("[redacted]", _CONTROL.sub("", _ESCAPE_SEQUENCE.sub("", text)))


def one_line(text: str, most: int = 160) -> str:
    line = " ".join(printable(text[: 8 * most + 1000]).split())
    return line if len(line) <= most else line[: most - 1].rstrip() + "…"


def quoted(text: str, most: int = 100) -> str:
    """Someone's words inside one of seenit's own sentences."""
    return f"`{one_line(text, most).replace('`', chr(39)) or '?'}`"


def code(text: str, most: int = 160) -> str:
    """A Markdown code span, in which GitHub renders no mention, reference, link or HTML."""
    return _defused(quoted(text, most)) if one_line(text) else ""


def sentence(text: str) -> str:
    """One of seenit's own sentences, which quotes reports only between backticks, as safe Markdown."""
    pieces = re.sub("``+", " ", text).split("`")  # two spans that touch would merge their backticks
    return "".join(code(piece) if at % 2 else _plain(piece) for at, piece in enumerate(pieces))


def link(label: str, url: str) -> str:
    """A link that leaves no "mentioned this" event on its target."""
    quiet = (
        url.replace(f"{GITHUB}/", "https://redirect.github.com/", 1) if re.search(r"/(issues|pull)/\d", url) else url
    )
    return f"[{label}]({re.sub(r'[^A-Za-z0-9:/#?=&%._~-]', lambda match: f'%{ord(match[0]) % 256:02X}', quiet)})"


def _plain(text: str) -> str:
    # A word joiner is invisible, and parts `@` from a name and `#` from a number.
    return _LIVE_CHARACTER.sub(
        lambda match: f"\\{match[0]}" + "\u2060" * (match[0] in "@#-:."), _defused(printable(text))
    )


def _defused(text: str) -> str:
    return _LIVE_PHRASE.sub("\\g<0>\u2060", text)
