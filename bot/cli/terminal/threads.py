"""Search results and single threads, for the terminal."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from rich.console import Group
from rich.text import Text

from bot.cli.terminal.log import print_failure
from bot.cli.terminal.screen import Screen, clause, columns, cut, lines, plain, spaced, tag
from bot.render.figures import counted
from bot.render.links import relation
from bot.text import one_line
from index.links.model import KnownLink
from index.threads.refs import shortened

if TYPE_CHECKING:
    from bot.lookup.hits import Hit
    from bot.lookup.show import Known
    from bot.pins.model import PinnedBy

_MOST_FILES, _MOST_FAILURES = 8, 2
_KINDS = {"issue": "issue", "pr": "pull request", "commit": "commit"}


def print_hits(screen: Screen, hits: Sequence["Hit"], words: str) -> None:
    """A table on a terminal; in a pipe, a line of tab-separated fields for each."""
    if not screen.is_terminal:
        for hit in hits:
            fields = (hit.url, hit.kind, hit.state, f"{hit.created_at:%Y-%m-%d}", hit.title, ", ".join(hit.labels))
            print("\t".join(one_line(field, 500) for field in fields))
        return
    rows = []
    for hit in hits:
        title = plain(hit.title, "bold")
        title.highlight_words([word for word in words.split() if len(word) > 2], "yellow", case_sensitive=False)
        facts = spaced(
            screen.link(shortened(hit.ref), hit.url),
            Text(f"{hit.merged_at or hit.created_at:%Y-%m-%d}", "dim"),
            Text("exact" * hit.exact, "yellow"),
            plain(", ".join(hit.labels), "dim", 60),
            gap="  ",
        )
        kind = Text("PR" if hit.kind == "pr" else hit.kind, "dim")
        rows.append((lines(tag(hit.state), kind), lines(cut(title), cut(facts), clause(hit.why, "dim"))))
    screen.say(columns(rows))


def print_known(screen: Screen, known: "Known") -> None:
    screen.say(
        plain(known.title, "bold"),
        screen.link(known.ref, known.url),
        spaced(tag(known.state), plain(_story(known), "dim")),
    )
    more = f" and {len(known.files) - _MOST_FILES:,} more" * (len(known.files) > _MOST_FILES)
    facts = {
        "role": known.role,
        "released in": known.released_in,
        "labels": ", ".join(known.labels),
        "files": ", ".join(known.files[:_MOST_FILES]) + more,
    }
    if rows := [(Text(name, "dim"), plain(value, most=1000)) for name, value in facts.items() if value]:
        screen.say(columns(rows))
    if known.pinned_by:
        screen.heading("Pins")
        screen.say(columns((plain(pin.repo), _pin_words(screen, pin)) for pin in known.pinned_by), indent=2)
    fullest = sorted(
        known.failures,
        key=lambda one: (not one.is_reporters, not one.signature.is_crash, not (one.message and one.frames)),
    )
    for at, failure in enumerate(fullest[:_MOST_FAILURES], 1):
        screen.heading("Failure", plain(f"{at} of {len(fullest)}, " * (len(fullest) > 1) + failure.source, "dim"))
        print_failure(screen, failure)
    if known.links:
        screen.heading("Links")
        screen.say(columns(link_row(screen, link) for link in known.links), indent=2)
    if quote := known.workaround:
        screen.heading("Worked for someone")
        screen.say(plain(f"“{quote.text}”", most=400), screen.link("the comment", quote.url), indent=2)
    if known.corrections:
        screen.heading("Corrections")
    for said in known.corrections:
        screen.say(plain(f"{said.kind} {said.target or said.owner or ''} ({said.by}, {said.at:%Y-%m-%d})"), indent=2)


def _story(known: "Known") -> str:
    kind, day = _KINDS[known.kind], f"{known.created_at:%Y-%m-%d}"
    if known.from_git:
        return f"{kind}, {day}, known only from git"
    closed = f", closed {known.closed_at:%Y-%m-%d}" if known.closed_at else ""
    return f"{kind} by {known.author or 'someone'}, {day}{closed}, {counted(known.comment_count, 'comment')}"


def _pin_words(screen: Screen, pin: "PinnedBy") -> Text:
    words = Text({True: "has it", False: "does not have it", None: "not known"}[pin.in_pin])
    return spaced(words, Text("since"), screen.link(pin.bump_url, pin.bump_url)) if pin.bump_url else words


def link_row(screen: Screen, link: KnownLink) -> tuple[Text, Group]:
    how = link.basis + (f", through {', '.join(map(str, link.via))}" if link.via else "")
    state = tag(link.state) if link.state != "unknown" else Text()
    head = spaced(screen.link(link.ref, link.url), state, plain(f"({how})", "dim"))
    said = plain(link.sentence and f"“{link.sentence}”", "dim", 200)
    return Text(relation(link)), lines(head, plain(link.title or "", "bold"), said)
