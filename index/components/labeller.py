"""Reads a repository's configuration of actions/labeler, in the layout of version 4 or of versions 5 and 6."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate, islice
from typing import NamedTuple

MAX_CHARS = 200_000
MAX_GLOBS = 5_000
MAX_DEPTH = 20
MAX_VALUES = 20_000  # with aliases expanded, which a few lines can make endless
MAX_STARS, MAX_STARS_IN_A_NAME = 6, 2  # `**` counts once; matching slows steeply with each
_WILDCARDS = re.compile(r"\{.*\}|\[.*\]|[?*+@]?\(.*\)|[*?]+/?")
_OPTIONS = ("changed-files-labels-limit", "max-files-changed")
_NOT_ABOUT_PATHS = ("head-branch", "base-branch")


class _Rule(NamedTuple):
    label: str
    glob: str
    start: str  # of every path that matches
    part: str  # and something that it holds


class Labeller:
    def __init__(self, text: str) -> None:
        """Text that is not such a configuration, or is past the limits, gives no labels."""
        entries = sorted(_entries(text), key=lambda entry: -len(_WILDCARDS.sub("", entry[1])))
        self._rules: list[_Rule] = []
        self._exclusions: dict[str, list[str]] = {}
        for label, glob in entries:
            if glob.startswith("!"):
                self._exclusions.setdefault(label, []).append(glob[1:])
            else:
                fixed = _WILDCARDS.split(glob)
                self._rules.append(
                    _Rule(label, glob, fixed[0], max((part.strip("/") for part in fixed[1:] or fixed), key=len))
                )
        self.labels = frozenset(rule.label for rule in self._rules)
        self.labels_of = lru_cache(maxsize=4096)(self._labels_of)

    def _labels_of(self, path: str) -> tuple[str, ...]:
        """The label with the most specific glob first."""
        # A glob is compiled only once a path holds its fixed parts: compiling hundreds takes longer than a triage.
        possible = (rule for rule in self._rules if rule.part in path and path.startswith(rule.start))
        matching = (rule.label for rule in possible if _matches(path, [rule.glob]))
        return tuple(label for label in dict.fromkeys(matching) if not _matches(path, self._exclusions.get(label, [])))


@lru_cache(maxsize=64)
def read_labeller(text: str) -> Labeller:
    return Labeller(text)


def has_few_wildcards(glob: str) -> bool:
    stars = [name.replace("**", "*").count("*") for name in glob.split("/")]
    return sum(stars) <= MAX_STARS and max(stars) <= MAX_STARS_IN_A_NAME


def _matches(path: str, globs: list[str]) -> bool:
    from wcmatch import glob
    from wcmatch._wcparse import PatternLimitException

    try:
        return glob.globmatch(path, globs, flags=glob.GLOBSTAR | glob.BRACE | glob.DOTGLOB | glob.FORCEUNIX, limit=100)
    except PatternLimitException:
        return False


def _entries(text: str) -> list[tuple[str, str]]:
    if not text or len(text) > MAX_CHARS:
        return []
    import yaml

    try:
        # The fast loader recurses in C, so the depth is checked first.
        events = yaml.parse(text, yaml.CBaseLoader)
        steps = (isinstance(e, yaml.CollectionStartEvent) - isinstance(e, yaml.CollectionEndEvent) for e in events)
        if any(depth > MAX_DEPTH for depth in accumulate(steps)):
            return []
        config = yaml.load(text, yaml.CBaseLoader)  # every scalar stays text, a label named `on` too
    except yaml.YAMLError:
        return []
    rules = config.items() if isinstance(config, dict) else ()
    values = ((label, value) for label, rule in rules if label not in _OPTIONS for value in _values(rule))
    entries = [(label, glob) for label, glob in islice(values, MAX_VALUES) if isinstance(glob, str)]
    return [entry for entry in entries[:MAX_GLOBS] if has_few_wildcards(entry[1])]


def _values(rule: object, depth: int = 0) -> Iterator[object]:
    """The rule and all that it holds. Those that are text are its globs."""
    yield rule
    if isinstance(rule, list | dict) and depth < MAX_DEPTH:
        inner = rule if isinstance(rule, list) else [rule[key] for key in rule if key not in _NOT_ABOUT_PATHS]
        for part in inner:
            yield from _values(part, depth + 1)
