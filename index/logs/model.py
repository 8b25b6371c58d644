"""What is read from a report's text."""

from typing import Literal

from msgspec import Struct
from msgspec.structs import astuple

CRASH_KINDS = frozenset({"assertion", "unreachable", "fatal", "ice", "panic", "sanitizer", "signal"})
BUILD_KINDS = frozenset({"compile", "link", "cmake"})
RUNTIME_KINDS = frozenset({"memory", "hang", "mismatch"})  # the program ran: out of memory, for ever, or wrongly
UNEXPLAINED_KINDS = frozenset({"test", "wrapper"})  # they show that something failed, and nothing of how
# Other diagnostics and exceptions are often about the user's own mistake, and many bugs print the same ones.
_KINDS_THAT_NAME_A_CAUSE = RUNTIME_KINDS | {"legalization", "verifier", "pass", "status", "compile", "link", "flag"}

Particulars = tuple[tuple[str, str], ...]
Reason = Literal["", "invalid input", "not implemented"]


class Frame(Struct, frozen=True, omit_defaults=True):
    function: str  # qualified and demangled, without templates, parameters or addresses
    path: str = ""
    module: str = ""
    project: str | None = None  # owner/repo
    skipped: str | None = None  # why it tells nothing; None for a telling frame


class Signature(Struct, frozen=True, omit_defaults=True, kw_only=True):
    """A failure in a form that is equal across platforms, builds and line numbers."""

    kind: str  # docs/logs.md lists them
    message: str = ""
    generic: bool = False  # the message means nothing without its caller
    file: str = ""  # base name of the failing source file
    callers: tuple[str, ...] = ()  # telling functions, innermost first, recursion folded
    pass_name: str = ""
    op: str = ""  # for a carrier such as torch.operator, the op inside it
    remark: str = ""  # the explanation of a check, which outlives edits to its condition and is what people quote
    cast_to: str = ""  # the type that a failed cast asked for
    case: Particulars = ()  # what tells this bug from its look-alikes, such as ("types", "4D f32")
    addresses: tuple[str, ...] = ()  # keys that are equal only within one build: see addresses.py

    @property
    def is_crash(self) -> bool:
        return self.kind in CRASH_KINDS

    @property
    def is_build_error(self) -> bool:
        return self.kind in BUILD_KINDS

    @property
    def names_a_cause(self) -> bool:
        """An error that is no crash, and yet specific enough to identify a bug."""
        return self.kind in _KINDS_THAT_NAME_A_CAUSE and not self.generic

    def same_addresses(self, other: "Signature") -> bool:
        """One build failed at one place by one path, whether or not either trace has symbols."""
        ours, theirs = self.addresses, other.addresses
        # Without symbols, all of a key may lie in the code that reports any fatal error.
        other_message = bool(self.message and other.message) and self.message != other.message
        return bool(ours and theirs) and (ours[0] in theirs or theirs[0] in ours) and not other_message

    def same_case(self, other: "Signature") -> int:
        """1 if the facts that both give are the same, -1 if any differs, 0 if there are none to compare."""
        theirs = dict(other.case)
        same = [value == theirs[key] for key, value in self.case if key in theirs]
        return (1 if all(same) else -1) if same else 0


class Failure(Struct, frozen=True, omit_defaults=True, kw_only=True):
    kind: str
    message: str = ""  # as printed
    tool: str = ""
    pass_name: str = ""
    op: str = ""
    path: str = ""
    function: str = ""  # where the message says that it failed
    frames: tuple[Frame, ...] = ()
    signature: Signature
    symbol: str = ""  # the name that a build error misses, or the flag that a tool does not know
    carrier: str = ""  # the op that carries `op`, such as torch.operator
    reason: Reason = ""  # why an op was rejected, where that can be told
    lacks_symbolizer: bool = False  # the tool said that it found none
    origin: Frame | None = None  # `path` and `function`, judged as a frame is
    program: str = ""  # the path by which the tool was run
    plugins: tuple[str, ...] = ()  # libraries that its arguments load
    setting: str = ""  # its options, and what its dump says that it was working on


class Clue(Struct, frozen=True):
    """Something outside the failure itself that points to a project."""

    kind: Literal["command", "marker", "dialect", "stock"]
    text: str
    project: str  # owner/repo


class Build(Struct, frozen=True, omit_defaults=True):
    """What the reporter ran."""

    project: str = ""  # owner/repo; empty for the tracker's own
    release: str = ""
    commit: str = ""  # its first seven digits
    on_main: bool = False  # a build of the main branch, not a release
    prerelease: str = ""  # the version that such a build gives itself

    def adds_to(self, other: "Build | None") -> bool:
        """Whether this says anything of the build that the other does not."""
        theirs = astuple(other or Build())
        return any(our and our != their for our, their in zip(astuple(self)[1:], theirs[1:], strict=True))


class History(Struct, frozen=True, omit_defaults=True):
    """When a bug is said to have come in."""

    culprits: tuple[str, ...] = ()  # commits, by their first seven digits
    since: tuple[str, ...] = ()  # versions

    def agrees_with(self, other: "History") -> bool:
        return bool({*self.culprits, *self.since} & {*other.culprits, *other.since})

    def other_culprit(self, other: "History") -> bool:
        return bool(self.culprits and other.culprits) and {*self.culprits}.isdisjoint(other.culprits)

    def other_since(self, other: "History") -> bool:
        return bool(self.since and other.since) and {*self.since}.isdisjoint(other.since)


class Reading(Struct, frozen=True, omit_defaults=True, kw_only=True):
    failures: tuple[Failure, ...] = ()  # the most telling first
    prose: str = ""  # what the person wrote, without logs, code, quotes or template filler
    code: str = ""  # reproducers and commands, without logs, op tables or IR dumps
    platform: str = ""  # Linux, macOS or Windows, where the log shows it
    target: str = ""  # the architecture or backend compiled for, where a command or triple shows it
    build: Build | None = None
    since: tuple[str, ...] = ()  # the versions that the bug is said to go back to
    after_bump_of: tuple[str, ...] = ()  # the repositories with whose bump it is said to have begun
    describes_crash: bool = False  # its title or opening lines speak of one
    steps: tuple[str, ...] = ()  # what a crash dump says that the tool was doing
    places: tuple[str, ...] = ()  # each `line:column` of the input that the log names
    attachments: tuple[str, ...] = ()  # URLs that may hold the log
    skipped: tuple[str, ...] = ()  # what was left out and why, for --explain
    clues: tuple[Clue, ...] = ()  # for deciding the owner

    @property
    def explained_failure(self) -> Failure | None:
        return next((failure for failure in self.failures if failure.kind not in UNEXPLAINED_KINDS), None)
