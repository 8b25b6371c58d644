"""The reasoning of a maintainer, as rules in order of strength. Each gives a ruling or passes."""

from bot.owner.builds import added_pass, plugin, unlisted_tool, vendor_build
from bot.owner.errors import build_error, failed_run, invalid_input, rejected_op
from bot.owner.facts import OwnerFacts, Ruling, frame_in_words, stock_reproducer
from bot.owner.printers import printed_by
from bot.text import quoted
from index.logs.frames import CONTAINER, NO_NAME
from index.logs.rulebook import globs
from index.projects.globs import Globs


def weigh(facts: OwnerFacts) -> Ruling:
    rules = (
        invalid_input,
        build_error,
        plugin,
        vendor_build,
        added_pass,
        _stock_tool,
        _stock_command,
        unlisted_tool,
        _downstream_code,
        _upstream_code,
        _downstream_tool,
        printed_by,
        failed_run,
        rejected_op,
        _no_frames,
        downstream_sign,
    )
    return next((ruling for rule in rules if (ruling := rule(facts))), None) or _stays(facts)


def _stays(facts: OwnerFacts) -> Ruling:
    frame = facts.deciding
    if frame and frame.project and facts.home in (None, frame.project):
        return Ruling(frame.project, f"it fails in {frame_in_words(frame)}")
    # A command somewhere in a report is not what failed, and a project needs no reason to keep its own reports.
    ran_here = facts.ran is not None and facts.ran.repo == facts.home
    return Ruling(facts.home, facts.ran_evidence if ran_here and (facts.tool_project or not facts.filed_in) else "")


def _stock_tool(facts: OwnerFacts) -> Ruling | None:
    """A crash of a project's own tool is that project's, wherever it was filed."""
    home = facts.projects.get(facts.home)
    if home is None:
        return None
    for repo in sorted(facts.projects.upstreams_of(home.repo)):
        if (crash := facts.stock_crash(repo)) and (upstream := facts.projects.get(repo)) and home.kind != "vendor":
            if crash.tool in Globs((*home.runs, *upstream.harnesses)):
                evidence = f"{quoted(crash.tool)} crashes, but on input that {home.name} gave it"
                return Ruling(None, evidence, "that input, shown to be valid")
            if facts.ran is upstream and facts.deciding and facts.deciding.project not in (None, repo):
                return None  # the tool failed in code that it builds on
            return Ruling(repo, f"it crashes {upstream.name}'s own {quoted(crash.tool)}")
    if facts.ran is not home and (crash := facts.stock_crash(home.repo)) and facts.ran:
        return Ruling(home.repo, f"it also fails with stock {quoted(crash.tool)}")
    return None


def _stock_command(facts: OwnerFacts) -> Ruling | None:
    """The report's only command runs an upstream's passes, and nothing in it is the tracker's own."""
    ran, failure = facts.ran, facts.failure
    if ran is None or not facts.builds_on(facts.filed_in, ran.repo) or not (failure.signature.is_crash or failure.op):
        return None
    if failure.tool or (failure.op and facts.projects.of_op(failure.op) is facts.projects.get(facts.filed_in)):
        return None
    for clue in facts.reading.clues:
        if clue.kind == "command" and clue.project == ran.repo and clue.text in globs("ownership", "pass_runners"):
            return Ruling(ran.repo, f"the reproducer uses only {ran.name}'s own {quoted(clue.text)}")
    return None


def _downstream_code(facts: OwnerFacts) -> Ruling | None:
    """The first telling frame is in a project that builds on the one where the report was filed."""
    frame = facts.deciding
    project = facts.projects.get(frame.project) if frame else None
    if frame is None or project is None or not facts.builds_on(project.repo, facts.filed_in):
        return None
    if project.compiles_with and not facts.failure.signature.is_crash:
        return None  # the front end only passed the error on
    if not facts.tool_project and (facts.failure.kind == "sanitizer" or facts.mentions_stock(facts.filed_in)):
        return Ruling(facts.filed_in)  # it may be the program that was compiled, rather than the compiler
    subject = quoted(facts.failure.tool) if facts.tool_project is project else "it"
    return Ruling(frame.project, f"{subject} fails in {project.name}'s own {frame_in_words(frame)}", firm=True)


def _upstream_code(facts: OwnerFacts) -> Ruling | None:
    """It fails in code that the tool builds on. That alone does not tell a bug there from bad input."""
    frame = facts.deciding or facts.place
    user = facts.ran.repo if facts.ran and facts.builds_on(facts.ran.repo, facts.home) else facts.home
    if not frame or not frame.project or not user or frame.project == user or not facts.failure.signature.is_crash:
        return None
    upstream, home = facts.projects.get(frame.project), facts.projects.get(facts.home or user)
    where = f"{facts.name(frame.project)}'s {frame_in_words(frame)}"
    if home and home.compiles_with == frame.project:
        return Ruling(frame.project, f"it fails in {where}")
    if frame.project == facts.home and not facts.is_called_directly(frame):
        return Ruling(facts.home, f"it fails in {where}")
    if home is None and facts.tool_project is upstream:
        return Ruling(None, f"it fails in {where}, and this tracker may be a fork's", stock_reproducer(upstream))
    if (entry := facts.own_entry_point()) and not (home and home.kind == "vendor"):
        return Ruling(frame.project, f"it fails in {facts.name(frame.project)}'s own {frame_in_words(entry)}")
    caller = facts.telling[1] if len(facts.telling) > 1 and frame is facts.failure.origin else None
    if caller and caller.project == user and facts.is_called_directly(frame):
        return Ruling(user, f"{frame_in_words(caller)} calls {where} in a way that it rejects")
    if frame.project == facts.home:
        return None  # the downstream tool is the evidence
    if facts.deciding is None and facts.failed_in_builder():
        return Ruling(user, f"{where} only rejects the operands that it was given")
    if home and home.kind == "vendor":
        return Ruling(home.repo)
    if facts.deciding is None and frame.skipped != NO_NAME:
        # All code uses containers and casts, so their checks are no sign of the upstream that wrote them.
        owner = user if frame.skipped == CONTAINER and not (home and home.compiles_with) else None
        evidence = f"it fails in a shared helper, {where}, and the log does not show the caller"
        return Ruling(owner, evidence, facts.better_trace)
    wanted = ", or ".join(filter(None, [facts.better_trace * (len(facts.telling) <= 1), stock_reproducer(upstream)]))
    return Ruling(None, f"it fails in {where}, which may have been given bad input", wanted)


def _downstream_tool(facts: OwnerFacts) -> Ruling | None:
    ran = facts.ran
    if ran is None or not facts.builds_on(ran.repo, facts.filed_in) or ran.compiles_with:
        return None
    wanted = stock_reproducer(facts.projects.get(facts.filed_in))
    if ran.kind == "embedder" and facts.failure.kind not in ("ice", "panic"):
        return None  # people bring a back end's crashes upstream on purpose
    if facts.mentions_stock(facts.filed_in):
        return Ruling(None, f"{facts.ran_evidence}, but the report also mentions a stock build", wanted)
    return Ruling(ran.repo, facts.ran_evidence, wanted)


def _no_frames(facts: OwnerFacts) -> Ruling | None:
    """A downstream's tool holds upstream code too, but a crash at no known place is no sign of that."""
    failure = facts.failure
    home = facts.projects.get(facts.home)
    placed = facts.deciding or (failure.origin and failure.origin.project)
    if placed or not home or not home.upstreams or home.kind != "project" or failure.kind not in ("signal", "fatal"):
        return None
    if facts.failed_in_builder():
        return Ruling(home.repo, "an op's builder rejects the operands that it was given")
    if failure.kind == "fatal" or home.compiles_with:  # the upstreams print fatal errors too
        return Ruling(None, "the log does not show where it failed", facts.better_trace)
    return Ruling(home.repo, "nothing in the log points to another project", facts.better_trace)


def downstream_sign(facts: OwnerFacts) -> Ruling | None:
    """A downstream's command or op raises a doubt, but people also show them to explain an upstream bug."""
    clues, failure = facts.reading.clues, facts.failure
    if failure.kind not in ("title", "diagnostic") or failure.path or any(c.project == facts.filed_in for c in clues):
        return None
    for clue in clues:
        project = facts.projects.get(clue.project)
        is_compiler = project and project.kind == "project" and not project.compiles_with
        if project and is_compiler and facts.builds_on(project.repo, facts.filed_in):
            evidence = f"{quoted(clue.text)} is {project.name}'s, but the report does not show where it failed"
            wanted = f"the full log as text, or {stock_reproducer(facts.projects.get(facts.filed_in))}"
            return Ruling(None, evidence, wanted, names=project.repo)
    return None
