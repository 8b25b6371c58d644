"""A Triage for the terminal: the failure, then the three answers."""

from collections.abc import Iterator

from rich.console import Group, RenderableType
from rich.text import Text

from bot.cli.terminal.log import print_failure, print_reading
from bot.cli.terminal.screen import Screen, clause, columns, cut, lines, plain, spaced, tag
from bot.cli.terminal.threads import link_row
from bot.render.answers import ShortAnswer, chance, fix_answer, owner_answer, owner_facts, seen_answer
from bot.triage.model import Fix, Similar, Triage
from index.logs.model import Reading

_MOST_SHOWN = 3
_WORTH_A_LOOK = 0.01


def print_triage(screen: Screen, result: Triage, *, explain: bool = False) -> None:
    """With `explain`, also the weak candidates, and all that was read and skipped."""
    reading, best = result.reading or Reading(), next(iter(result.similar), None)
    shared = best.shared_callers if best and best.verdict != "weak" else ()
    if explain:
        print_reading(screen, reading, shared)
    elif reading.failures:
        screen.heading("Failure")
        print_failure(screen, reading.failures[0], shared)
    if best and shared and reading.failures:
        screen.say(spaced(Text("=", "green"), Text("also in", "dim"), screen.link(best.ref, best.url)), indent=2)
    _print_similar(screen, result, explain)
    _print_owner(screen, result)
    _print_fixes(screen, result, explain)


def _print_answer(screen: Screen, short: ShortAnswer, after: str = "") -> None:
    colour = {"likely": "green", "related": "yellow", "weak": ""}[short.sureness]
    screen.heading(short.question, spaced(plain(f"{short.answer}.", colour), Text(after)))


def _print_similar(screen: Screen, result: Triage, explain: bool) -> None:
    telling = [issue for issue in result.similar if issue.verdict != "weak"]
    nearest = [issue for issue in result.similar if issue.score >= _WORTH_A_LOOK]
    _print_answer(screen, seen_answer(result), "The nearest:" * bool(nearest and not (telling or result.stated)))
    if result.stated:
        screen.say(columns(link_row(screen, link) for link in result.stated), indent=2)
    if shown := result.similar if explain else (telling or nearest)[:_MOST_SHOWN]:
        rows = (_similar_row(screen, issue, explain or issue in telling) for issue in shown)
        screen.say(columns(rows), indent=2)


def _similar_row(screen: Screen, issue: Similar, with_evidence: bool) -> tuple[Text, Group]:
    filed = f"{issue.created_at:%Y-%m-%d}" + ", after this report" * issue.is_later
    head = spaced(screen.link(issue.ref, issue.url), tag(issue.state), Text(filed, "dim"))
    points = [(Text("+", "green"), clause(same)) for same in issue.matches]
    points += [(Text("-", "red"), clause(but)) for but in issue.differs]
    evidence: list[RenderableType] = [columns(points, gap=1)] if points else []
    evidence.append(Text(f"Why {issue.verdict}: {issue.reason}.", "dim"))
    if issue.original:
        evidence.append(spaced(Text("Traced to"), screen.link(issue.original.ref, issue.original.url)))
    return _confidence(issue), lines(head, cut(plain(issue.title, "bold")), *(evidence if with_evidence else ()))


def _print_owner(screen: Screen, result: Triage) -> None:
    owner = result.owner
    _print_answer(screen, owner_answer(result))
    rows = {label: clause(fact, "bold yellow" * (label == "misfiled")) for label, fact in owner_facts(result).items()}
    if owner.tracker_url and owner.repo != result.repo:
        rows["report at"] = screen.link(owner.tracker_url, owner.tracker_url)
    if rows:
        screen.say(columns((Text(label, "dim"), value) for label, value in rows.items()), indent=2)


def _print_fixes(screen: Screen, result: Triage, explain: bool) -> None:
    telling = [fix for fix in result.fixes if fix.verdict != "weak"]
    _print_answer(screen, fix_answer(result))
    if shown := result.fixes if explain else telling[: _MOST_SHOWN + 1]:
        screen.say(columns((_confidence(fix), lines(*_fix_lines(screen, fix))) for fix in shown), indent=2)
    if quote := result.workaround:
        said = lines(plain(f"“{quote.text}”", most=400), screen.link("the comment", quote.url))
        screen.say(columns([(Text("worked for someone", "dim"), said)]), indent=2)


def _fix_lines(screen: Screen, fix: Fix) -> Iterator[Text]:
    role = fix.role if fix.is_settled or fix.role != "fix" else "possible fix"
    yield spaced(Text(f"{role}:"), screen.link(fix.ref, fix.url), tag(fix.state) if fix.state != "unknown" else Text())
    yield cut(plain(fix.title, "bold"))
    yield clause(f"inferred: {fix.evidence}") if fix.basis == "inferred" else plain(fix.evidence.strip("`"), "dim")
    if fix.released_in:
        yield plain(f"Released in {fix.released_in}.")
    if fix.later_than_build and fix.verdict == "likely":
        subject = "the fix" if fix.is_settled else "this change"
        yield plain(f"You run {fix.later_than_build}; {subject} came after it.", "green")
    if fix.in_build:
        yield plain("The build that failed already has it.", "yellow")
    if (pin := fix.pin) and fix.in_pin is not None:
        where = f"{pin.project}'s {pin.upstream} pin {pin.commit[:7]}".rstrip() + f" ({pin.note})" * bool(pin.note)
        yield (
            plain(f"In {where}.", "green")
            if fix.in_pin
            else plain(f"Not in {where}{'' if pin.note else ': it needs a bump'}.", "yellow")
        )
    elif pin and pin.note:
        yield plain(f"Whether it is in {pin.project}'s {pin.upstream} pin is not known: {pin.note}.", "yellow")
    if pin and pin.in_build is not None and pin.built_commit:
        yield plain(f"Your build ({pin.built_commit[:7]}) {'has it' if pin.in_build else 'does not have it'}.")


def _confidence(found: Similar | Fix) -> Text:
    return spaced(Text(chance(found).rjust(4), "dim"), tag(found.verdict))
