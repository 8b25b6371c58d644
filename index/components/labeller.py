"""Reads a repository's configuration of actions/labeler, in the layout of version 4 or of versions 5 and 6."""

import re
from collections.abc import Iterator
from functools import lru_cache

MAX_CHARS = 200_000
MAX_GLOBS = 5_000
MAX_STARS = 6  # in one glob, counting `**` once; matching slows steeply with each
_WILDCARDS = re.compile(r"\{.*\}|\[.*\]|[?*+@]?\(.*\)|[*?]+/?")
_OPTIONS = ("changed-files-labels-limit", "max-files-changed")
_NOT_ABOUT_PATHS = ("head-branch", "base-branch")


class Labeller:
    def __init__(self, text: str) -> None:
        """Text that is not such a configuration, or is past the limits, gives no labels."""
        self._rules: list[tuple[str, str, list[str]]] = []
        self._exclusions: dict[str, list[str]] = {}
        for label, glob in _entries(text):
            if glob.startswith("!"):
                self._exclusions.setdefault(label, []).append(glob[1:])
            else:
                self._rules.append((label, glob, _WILDCARDS.split(glob)))
        self._rules.sort(key=lambda rule: -sum(map(len, rule[2])))
        self.labels = frozenset(label for label, _, _ in self._rules)
        self.labels_of = lru_cache(maxsize=4096)(self._labels_of)

    def _labels_of(self, path: str) -> tuple[str, ...]:
        """The label with the most specific glob first."""
        # A glob is compiled only once a path holds its fixed parts: compiling hundreds takes longer than a triage.
        matching = (
            label
            for label, glob, fixed in self._rules
            if path.startswith(fixed[0]) and all(part in path for part in fixed) and _matches(path, [glob])
        )
        return tuple(label for label in dict.fromkeys(matching) if not _matches(path, self._exclusions.get(label, [])))


@lru_cache(maxsize=64)
def read_labeller(text: str) -> Labeller:
    return Labeller(text)


def has_few_wildcards(glob: str) -> bool:
    return len(re.findall(r"\*\*?", glob)) <= MAX_STARS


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
        config = yaml.load(text, yaml.BaseLoader)  # every scalar stays text, a label named `on` too
    except (yaml.YAMLError, RecursionError):
        return []
    seen: set[int] = set()
    rules = config.items() if isinstance(config, dict) else ()
    entries = [(label, glob) for label, rule in rules if label not in _OPTIONS for glob in _globs(rule, seen)]
    return [entry for entry in entries[:MAX_GLOBS] if has_few_wildcards(entry[1])]


def _globs(rule: object, seen: set[int]) -> Iterator[str]:
    """`seen` keeps YAML aliases from making the walk endless; an alias so serves the first label that has it."""
    if isinstance(rule, str):
        yield rule
    elif isinstance(rule, list | dict) and id(rule) not in seen:
        seen.add(id(rule))
        inner = rule if isinstance(rule, list) else [rule[key] for key in rule if key not in _NOT_ABOUT_PATHS]
        for part in inner:
            yield from _globs(part, seen)
