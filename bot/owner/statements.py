"""Rules for what a report states rather than shows: a bisected commit, a bump, or a crash without a log."""

from collections.abc import Sequence

from bot.owner.facts import OwnerFacts, Ruling
from bot.owner.printers import printed_by
from bot.owner.rules import downstream_sign, weigh
from bot.owner.sources import CodePlaces, as_failure
from bot.text import quoted
from index.logs.model import Failure, Reading, Signature
from index.projects.catalog import Projects
from index.threads.refs import Ref, shortened

_CRASH_WITHOUT_A_LOG = Failure(kind="signal", signature=Signature(kind="signal"))


def bisected(traced_to: Sequence[Ref], reading: Reading, filed_in: str | None, projects: Projects) -> Ruling | None:
    """People bisect to a bump and then within it, so the furthest upstream counts."""
    changes = [ref for ref in traced_to if ref.repo in projects.upstreams_of(filed_in)]
    if not changes or _is_a_broken_build(reading):
        return None
    change = min(changes, key=lambda ref: len(projects.upstreams_of(ref.repo)))
    return Ruling(change.repo, f"the report traces it to {quoted(str(shortened(change)))}")


def after_a_bump(reading: Reading, filed_in: str | None, projects: Projects) -> Ruling | None:
    """A bump brings the upstream's bugs, but also changes that its user must follow."""
    bumped = map(projects.get, reading.after_bump_of)
    upstream = next((each for each in bumped if each and each.repo in projects.upstreams_of(filed_in)), None)
    if upstream is None or _is_a_broken_build(reading):
        return None
    evidence = f"it began with a bump of {upstream.name}, which may have brought a bug, or a change to adapt to"
    return Ruling(None, evidence, f"the commit of {upstream.name} with which it began", names=upstream.repo)


def _is_a_broken_build(reading: Reading) -> bool:
    """Whichever upstream change broke it, the project must adapt."""
    return any(failure.signature.is_build_error for failure in reading.failures[:1])


def without_a_failure(reading: Reading, filed_in: str | None, projects: Projects, sources: CodePlaces) -> Ruling:
    facts, home = OwnerFacts(reading, as_failure(""), filed_in, projects, sources), projects.get(filed_in)
    if ruling := printed_by(facts):
        return ruling
    if home and home.compiles_with and (reading.code or reading.failures):
        return Ruling(None, "the report does not show how it failed", "the full log as text")
    needs_log = reading.describes_crash and home and home.upstreams
    stays = Ruling(filed_in, would_settle="the log of the crash" if needs_log else "")
    if filed_in is None or filed_in in (*reading.after_bump_of, *(clue.project for clue in reading.clues)):
        return stays
    if reading.describes_crash and any(clue.kind == "command" for clue in reading.clues):
        ruling = weigh(OwnerFacts(reading, _CRASH_WITHOUT_A_LOG, filed_in, projects))
        if ruling.repo not in (None, filed_in):
            return Ruling(ruling.repo, f"it describes a crash, and {ruling.evidence}", ruling.would_settle)
    return downstream_sign(facts) or stays
