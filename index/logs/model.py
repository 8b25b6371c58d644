"""What is read from a report's text."""

from msgspec import Struct


class Frame(Struct, frozen=True, omit_defaults=True):
    function: str  # qualified and demangled, without templates, parameters or addresses
    path: str = ""
    module: str = ""
    project: str | None = None  # owner/repo
    skipped: str | None = None  # why it tells nothing; None for a telling frame


class Signature(Struct, frozen=True, omit_defaults=True, kw_only=True):
    """A failure in a form that is equal across platforms, builds and line numbers."""

    kind: str
    message: str = ""
    generic: bool = False  # the message means nothing without its caller
    file: str = ""  # base name of the failing source file
    callers: tuple[str, ...] = ()  # telling functions, innermost first, recursion folded
    pass_name: str = ""
    op: str = ""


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


class Reading(Struct, frozen=True, omit_defaults=True, kw_only=True):
    failures: tuple[Failure, ...] = ()  # the most telling first
    prose: str = ""  # what the person wrote, without logs, code, quotes or template filler
    code: str = ""  # reproducers and commands, without logs, op tables or IR dumps
    platform: str = ""  # Linux, macOS or Windows, where the log shows it
    target: str = ""  # the architecture or backend compiled for, where a command or triple shows it
    attachments: tuple[str, ...] = ()  # URLs that may hold the log
    skipped: tuple[str, ...] = ()  # what was left out and why, for --explain
