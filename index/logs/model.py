"""What is read from a report's text."""

from typing import Literal

from msgspec import Struct

CRASH_KINDS = frozenset({"assertion", "unreachable", "fatal", "ice", "panic", "sanitizer", "signal"})
BUILD_KINDS = frozenset({"compile", "link", "cmake"})


class Frame(Struct, frozen=True, omit_defaults=True):
    function: str  # qualified and demangled, without templates, parameters or addresses
    path: str = ""
    module: str = ""
    project: str | None = None  # owner/repo
    skipped: str | None = None  # why it tells nothing; None for a telling frame


class Signature(Struct, frozen=True, omit_defaults=True, kw_only=True):
    """A failure in a form that is equal across platforms, builds and line numbers."""

    kind: str  # a crash kind, a build kind, or legalization, verifier, status, exception or diagnostic
    message: str = ""
    generic: bool = False  # the message means nothing without its caller
    file: str = ""  # base name of the failing source file
    callers: tuple[str, ...] = ()  # telling functions, innermost first, recursion folded
    pass_name: str = ""
    op: str = ""
    remark: str = ""  # the quoted part of an assertion, which outlives edits to its condition
    cast_to: str = ""  # the type that a failed cast asked for

    @property
    def is_crash(self) -> bool:
        return self.kind in CRASH_KINDS

    @property
    def is_build_error(self) -> bool:
        return self.kind in BUILD_KINDS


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
    symbol: str = ""  # what a build error says is missing
    origin: Frame | None = None  # `path` and `function`, judged as a frame is
    program: str = ""  # the path by which the tool was run
    plugins: tuple[str, ...] = ()  # libraries that its arguments load
    setting: str = ""  # its options, and what its dump says that it was working on


class Clue(Struct, frozen=True):
    """Something outside the failure itself that points to a project."""

    kind: Literal["command", "marker", "dialect", "stock"]
    text: str
    project: str


class Reading(Struct, frozen=True, omit_defaults=True, kw_only=True):
    failures: tuple[Failure, ...] = ()  # the most telling first
    prose: str = ""  # what the person wrote, without logs, code, quotes or template filler
    code: str = ""  # reproducers and commands, without logs, op tables or IR dumps
    platform: str = ""  # Linux, macOS or Windows, where the log shows it
    target: str = ""  # the architecture or backend compiled for, where a command or triple shows it
    attachments: tuple[str, ...] = ()  # URLs that may hold the log
    skipped: tuple[str, ...] = ()  # what was left out and why, for --explain
    clues: tuple[Clue, ...] = ()  # for deciding the owner
