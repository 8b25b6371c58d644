"""What set a failure off: the constructs in its reproducer, and where in that input the tool stood."""

from collections.abc import Iterator
from functools import lru_cache

from index.logs.lines import Line
from index.logs.rulebook import globs, regex

_MOST_CHARACTERS = 4000
_MOST_STEPS = 24
_LONGEST_SMALL_NUMBER = 6

_TOKEN = r"[%@!#^]?[A-Za-z_][\w.]*\w|[%@!#^]?\w+|\.\.\.|::|->|&&|\[\[|[^\s\w]"
_OPTION = r"(?<![^\s`\"])--?[A-Za-z][\w=+.,-]{0,60}"
_DUMP_STEP = r"\d+\.\s+(?!Program arg)(?:\S+?:(\d+:\d+)\S* )?(.*)"
_DIAGNOSTIC = r"\S+?:(\d+:\d+): (?:error|warning): "
_USERS_NAME = r"(?<!token)(?<!pass) ['\"].*"


def constructs(code: str) -> Iterator[str]:
    """A reproducer's tokens without what its author was free to choose, so that two of one bug read alike."""
    for line in code[:_MOST_CHARACTERS].splitlines():
        is_command = regex(_OPTION).search(line) and not regex(r"[;{}]").search(line)
        if not (is_command or line in globs("trigger", "boilerplate")):
            yield from map(_construct_of, regex(_TOKEN).findall(line.partition("//")[0]))


@lru_cache(maxsize=1 << 14)
def _construct_of(token: str) -> str:
    if token[0].isdigit():
        return token if token in "01" else "huge" if len(token) > _LONGEST_SMALL_NUMBER else "2"
    if token[0] in "%@^":
        return token if token.startswith("@llvm.") else token[0]
    if not token[0].isalpha() or token in globs("trigger", "short_keywords") or regex(r"[iuf]\d+").fullmatch(token):
        return token
    return "x" if len(token) <= 2 or token[0].isupper() or token in globs("trigger", "placeholders") else token


def options_in(text: str) -> list[str]:
    return regex(_OPTION).findall(text, 0, _MOST_CHARACTERS)


def read_steps(lines: list[Line]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """What a crash dump says that the tool was doing, and each `line:column` that it or a diagnostic names."""
    steps, places = [], []
    for line in lines:
        if line.role == "log" and (step := regex(_DUMP_STEP).match(line.text)):
            steps.append(regex(_USERS_NAME).sub("", step[2])[:100])
            places.append(step[1])
        elif ": " in line.text and (diagnostic := regex(_DIAGNOSTIC).match(line.text[:400])):
            places.append(diagnostic[1])
    return tuple(dict.fromkeys(steps))[:_MOST_STEPS], tuple(dict.fromkeys(filter(None, places)))[-_MOST_STEPS:]
