"""Rules for failures that are no crash: an input or op that is rejected, a build that breaks, a run that goes wrong."""

from bot.owner.facts import OwnerFacts, Ruling, stock_reproducer
from bot.text import quoted
from index.logs.model import RUNTIME_KINDS, Failure
from index.logs.rulebook import regex
from index.projects.globs import Globs
from index.projects.model import Project

_SCOPE = r"(?:member of|in|in namespace) '([\w:]+)|'(?:const )?(?:class|struct) ([\w:]+)"


def invalid_input(facts: OwnerFacts) -> Ruling | None:
    """Invalid input is no other project's bug, so the report stays."""
    failure = facts.failure
    if failure.reason != "invalid input":
        return None
    fault = "has too few operands" if failure.carrier else "fails its own checks"
    what = f"{quoted(failure.op)} {fault}" if failure.op and failure.kind != "diagnostic" else "it does not parse"
    return Ruling(facts.home, f"the input looks invalid: {what}", firm=True)


def build_error(facts: OwnerFacts) -> Ruling | None:
    """Whoever uses an API follows its changes. In a compiler's tracker, the path is only the test input."""
    failure = facts.failure
    if not failure.signature.is_build_error:
        return None
    located = facts.projects.locate(failure.path)
    if located and facts.builds_on(facts.filed_in, located[0]):
        evidence = f"the error is inside {facts.name(located[0])}'s {quoted(located[1])}"
        return Ruling(None, evidence, f"a build with the pinned commit of {facts.name(located[0])}", names=located[0])
    user = facts.filed_in or (located[0] if located else None)
    name = _qualified_symbol(failure)
    if (upstream := _library_of(name, facts)) and facts.builds_on(user, upstream.repo):
        evidence = f"the {upstream.name} in this build lacks {quoted(name)}, so the code may expect another version"
        return Ruling(
            user, evidence, f"a build with the pinned commit of {upstream.name}", firm=True, names=upstream.repo
        )
    return Ruling(user)


def _qualified_symbol(failure: Failure) -> str:
    """Only a compiler's word counts: a linker also misses what a build merely forgot to link."""
    scope = regex(_SCOPE).search(failure.message)
    if failure.kind != "compile" or not scope or "::" in failure.symbol:
        return ""
    return f"{scope[1] or scope[2]}::{failure.symbol}"


def _library_of(name: str, facts: OwnerFacts) -> Project | None:
    called = (project for project in facts.projects if name in Globs(project.called_directly))
    return facts.projects.get(facts.projects.of_function(name)) or next(called, None)


def failed_run(facts: OwnerFacts) -> Ruling | None:
    """Where memory ran out or a result was compared says nothing of which layer went wrong."""
    if facts.failure.kind not in RUNTIME_KINDS:
        return None
    home = facts.projects.get(facts.home)
    if home and home.compiles_with:
        evidence = f"{home.name} and anything that it builds on could cause this"
        return Ruling(None, evidence, "the commit with which it began, or one op that shows it")
    return Ruling(facts.home)


def rejected_op(facts: OwnerFacts) -> Ruling | None:
    """An op that cannot be lowered is the business of whoever lowers it, not of the dialect's home."""
    failure, home = facts.failure, facts.projects.get(facts.home)
    if failure.kind not in ("legalization", "verifier", "pass"):
        return None
    user = home or facts.ran
    running = next((project for project in facts.projects if failure.pass_name in Globs(project.passes)), None)
    if running and (facts.home is None or (user and facts.builds_on(user.repo, running.repo))):
        return Ruling(running.repo, f"it fails in {running.name}'s own pass {quoted(failure.pass_name)}")
    if home and (compiler := facts.projects.get(home.compiles_with)):
        return (_lowered_upstream(facts, compiler) if failure.op else None) or _rejected_by(compiler, home, failure)
    if not failure.op:
        return None
    return (_lowered_upstream(facts, user) if user else None) or _downstream_op(facts, home)


def _rejected_by(compiler: Project, front_end: Project, failure: Failure) -> Ruling:
    if failure.kind == "verifier" and failure.op.partition(".")[0] in front_end.emits:
        evidence = f"{front_end.name} may have written this invalid {quoted(failure.op)}, or {compiler.name} made it"
        return Ruling(None, evidence, f"the input of {compiler.name}, shown to be valid", names=compiler.repo)
    rejected = quoted(failure.op) if failure.op else "this program"
    return Ruling(compiler.repo, f"{compiler.name} compiles for {front_end.name}, and rejects {rejected}")


def _lowered_upstream(facts: OwnerFacts, user: Project) -> Ruling | None:
    failure = facts.failure
    dialect = (failure.carrier or failure.op).partition(".")[0]
    upstreams = [project for project in facts.projects if facts.builds_on(user.repo, project.repo)]
    # A tracker that no file describes may run the upstream's own tool.
    upstreams += [user] * (user.lowers_alone and not facts.may_be_fork_of(user.repo))
    lowerer = next((project for project in upstreams if dialect in project.lowers), None)
    if lowerer is None or (dialect in user.lowers and lowerer is not user):
        return None
    # A named pass that is not the upstream's got an op that something before it should have dealt with.
    if lowerer.lowers_alone and failure.kind == "legalization" and not failure.pass_name:
        return Ruling(lowerer.repo, f"{lowerer.name} lowers these ops, and cannot lower this {quoted(failure.op)}")
    if lowerer.lowers_alone or failure.kind == "legalization":
        evidence = f"{lowerer.name} or {user.name} may be lowering {quoted(failure.op)}"
        return Ruling(None, evidence, stock_reproducer(lowerer), names=lowerer.repo)
    return None


def _downstream_op(facts: OwnerFacts, home: Project | None) -> Ruling | None:
    op = facts.failure.carrier or facts.failure.op
    defined = facts.sources.op
    dialect = facts.projects.of_op(op) or facts.projects.get(defined.repo if defined else None)
    if dialect and facts.builds_on(dialect.repo, facts.home) and not facts.ran and not facts.mentions_stock(facts.home):
        evidence = f"{quoted(op)} is an op of {dialect.name}"
        return Ruling(
            None if home and home.upstreams else dialect.repo, evidence, stock_reproducer(home), names=dialect.repo
        )
    return None
