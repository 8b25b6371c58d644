"""A night's bugs for the terminal."""

from collections.abc import Iterator

from rich.text import Text

from bot.cli.terminal.screen import Screen, columns, plain, spaced, tag
from bot.groups.model import Bug, Night
from bot.render import night as words
from bot.render.draft import draft_text
from bot.render.figures import counted

_MOST_CALLERS = 3
_COLOURS = {"new": "bold red", "regressed": "bold red", "fixed": "magenta", "known": "green"}


def print_night(screen: Screen, night: Night) -> None:
    screen.say(plain(words.headline(night), "bold"), plain(words.tally(night), "dim"))
    for bug in words.by_urgency(night):
        status = plain(words.status_words(bug), _COLOURS[bug.status])
        screen.say(Text(), spaced(status, Text(counted(bug.count, "failure")), plain(bug.fingerprint, "dim"), gap="  "))
        screen.say(plain(words.bug_title(bug), "bold"), indent=2)
        screen.say(columns((Text(label, "dim"), fact) for label, fact in _facts(screen, bug)), indent=2)
    if night.gone:
        screen.heading("Gone since the baseline")
        screen.say(*(plain(words.bug_title(bug)) for bug in night.gone), indent=2)


def print_drafts(screen: Screen, night: Night) -> None:
    """Not wrapped, so that each can be pasted into a shell."""
    for bug in night.bugs:
        if bug.draft:
            screen.heading(f"An issue for {bug.fingerprint}", Text("Nothing was filed. Read it, and add a reproducer."))
            print(f"\n{draft_text(bug.draft)}")


def _facts(screen: Screen, bug: Bug) -> Iterator[tuple[str, Text]]:
    if issue := bug.issue or words.look_alike(bug):
        name = spaced(screen.link(issue.ref, issue.url), tag(issue.state), plain(issue.title, most=80))
        yield "issue" if bug.issue else "perhaps", name
    if bug.fix:
        yield "fix", spaced(screen.link(bug.fix.ref, bug.fix.url), Text(f"({words.fix_note(bug)})"))
    if bug.caveat:
        yield "note", Text(bug.caveat)
    if owner := words.owner_words(bug):
        yield "owner", plain(owner)
    names, more = words.some_members(bug)
    yield "in", Text("\n").join(map(plain, filter(None, [*names, more])))
    if bug.failure and (callers := bug.failure.signature.callers):
        yield "trace", plain(" < ".join(callers[:_MOST_CALLERS]))
