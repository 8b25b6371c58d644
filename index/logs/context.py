"""What a report shows besides its failures: platform, target, attachments, and clues to the project."""

from itertools import pairwise

from index.logs.lines import Line
from index.logs.model import Clue
from index.logs.names import tool_name
from index.logs.rulebook import mapping, regex
from index.projects.catalog import Projects

MAX_ITEMS = 20  # attachments, and clues of one kind
MAX_COMMAND_WORDS = 4  # a prompt or a label may stand before the program

_TARGET = (
    r"(?:-(?:-?mtriple|triple|-?target|march|iree-hal-target-backends|iree-hal-target-device)[= ]"
    r'|target triple = ")([\w-]+)'
)
_ATTACHMENT = (
    r"https://(?:github\.com/(?:user-attachments|[\w.-]{1,100}/[\w.-]{1,100}/(?:files|assets))/|gist\.github\.com/"
    r"|(?:\w{1,20}\.)?godbolt\.org/z/|pastebin\.com/|(?:private-)?user-images\.githubusercontent\.com/)[^\s<>()\"'`\]]{1,300}"
)
_OP_IN_IR = r'= "?([a-z_]\w{0,30}\.[A-Za-z_][\w.]{0,60})"?[ (]'


def platform_of(text: str) -> str:
    platforms = mapping("context", "platforms")
    return next((name for name, markers in platforms.items() if any(marker in text for marker in markers)), "")


def target_of(text: str) -> str:
    if "triple" in text or "target" in text or "-march" in text:
        for match in regex(_TARGET).finditer(text):
            for start, target in mapping("context", "targets").items():
                if match[1].startswith(start):
                    return str(target)
    return ""


def attachments_of(text: str) -> tuple[str, ...]:
    urls = regex(_ATTACHMENT).findall(text) if "https://" in text else ()
    return tuple(dict.fromkeys(url.rstrip(".,;") for url in urls))[:MAX_ITEMS]


def clues_of(text: str, lines: list[Line], projects: Projects) -> tuple[Clue, ...]:
    clues = [Clue("marker", marker, p.repo) for p in projects for marker in p.markers if marker in text]
    clues += [Clue("stock", marker, p.repo) for p in projects for marker in p.stock_markers if marker in text]
    commands: dict[str, Clue] = {}
    for line in lines:
        if line.role == "text" and len(commands) < MAX_ITEMS and (clue := _command(line.text, projects)):
            commands.setdefault(clue.text, clue)
    ops = {op.partition(".")[0]: op for op in regex(_OP_IN_IR).findall(text)} if "%" in text else {}
    homes = ((op, projects.of_op(op)) for op in list(ops.values())[:MAX_ITEMS])
    return (*clues, *commands.values(), *(Clue("dialect", op, home.repo) for op, home in homes if home))


def _command(text: str, projects: Projects) -> Clue | None:
    """A known tool with arguments, rather than its name in a sentence."""
    if " -" not in text:
        return None
    words = text.split(maxsplit=MAX_COMMAND_WORDS + 1)
    for word, argument in pairwise(words[: MAX_COMMAND_WORDS + 1]):
        takes_argument = (argument.startswith("-") and len(argument) > 1) or "." in argument.rstrip(".")
        if takes_argument and (project := projects.of_tool(tool := tool_name(word))):
            return Clue("command", tool, project.repo)
    return None
