"""A Sweep for the terminal, or as Markdown to paste into a tracking issue."""

from collections.abc import Iterator

from rich.text import Text

from bot.render.figures import counted, percent, utc_time
from bot.render.terminal import Screen, clause, columns, cut, lines, plain, spaced
from bot.render.text import code, link, sentence
from bot.sweep.model import SECTIONS, Cited, Finding, Sweep

_MOST_ISSUES = 8  # named for one finding


def print_sweep(screen: Screen, sweep: Sweep, limit: int) -> None:
    screen.say(plain(f"{sweep.repo}: {_summary(sweep)}", "bold"))
    for title, findings, count in _sections(sweep, limit):
        screen.heading(title, Text(count, "dim"))
        for finding in findings:
            strength = Text(_strength(finding).rjust(8), "dim")
            screen.say(Text(), columns([(strength, lines(*_terminal_lines(screen, finding)))]))


def sweep_markdown(sweep: Sweep, limit: int) -> str:
    """Its links leave no "mentioned this" event on the issues."""
    parts = [f"# Sweep of {code(sweep.repo)}", _summary(sweep)]
    for title, findings, count in _sections(sweep, limit):
        parts += [f"## {title} ({count})", "\n".join(line for finding in findings for line in _markdown_lines(finding))]
    return "\n\n".join(parts)


def _summary(sweep: Sweep) -> str:
    found = f"{counted(len(sweep.findings), 'finding')} in {counted(sweep.open_issues, 'open issue')}"
    return f"{found}, as of {utc_time(sweep.swept_at)}."


def _sections(sweep: Sweep, limit: int) -> Iterator[tuple[str, list[Finding], str]]:
    for kind, title in SECTIONS.items():
        if findings := sweep.section(kind):
            shown = findings[: limit or None]
            yield title, shown, f"the first {len(shown):,} of " * (shown != findings) + f"{len(findings):,}"


def _strength(finding: Finding) -> str:
    if finding.kind == "crash":
        return f"{len(finding.issues):,} open"
    return "" if finding.kind == "elsewhere" else percent(finding.score)


def _terminal_lines(screen: Screen, finding: Finding) -> Iterator[Text]:
    def named(thread: Cited) -> Text:
        return cut(spaced(screen.link(f"#{thread.ref.id}", thread.url), plain(thread.title)))

    yield from map(named, finding.issues[:_MOST_ISSUES])
    yield Text(_left_out(finding), "dim")
    if fix := finding.fix:
        yield cut(spaced(Text("fix:", "green"), screen.link(fix.ref, fix.url), plain(fix.title)))
    if finding.owner:
        tracker = screen.link(finding.tracker_url, finding.tracker_url)
        yield spaced(Text("owner:", "yellow"), plain(finding.owner), tracker)
    yield clause(finding.evidence, "dim")


def _markdown_lines(finding: Finding) -> Iterator[str]:
    def named(thread: Cited) -> str:
        return f"{link(sentence(str(thread.ref)), thread.url)} {code(thread.title)}".rstrip()

    strength = _strength(finding)
    yield f"- [ ] {f'**{strength}** ' * bool(strength)}{sentence(finding.evidence)}"
    yield from (f"  - {named(issue)}" for issue in finding.issues[:_MOST_ISSUES])
    if left_out := _left_out(finding):
        yield f"  - {left_out}"
    if finding.fix:
        yield f"  - Fix: {named(finding.fix)}"
    if owner := sentence(finding.owner):
        yield f"  - Owner: {link(owner, finding.tracker_url) if finding.tracker_url else owner}"


def _left_out(finding: Finding) -> str:
    left = len(finding.issues) - _MOST_ISSUES
    return f"and {left:,} more" if left > 0 else ""
