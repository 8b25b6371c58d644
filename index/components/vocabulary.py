"""One repository's component labels, and the hints and paths that lead to each."""

from collections.abc import Sequence
from functools import cached_property, lru_cache

from index.components.guide import Guide
from index.components.hints import Hint
from index.components.labeller import Labeller
from index.components.names import Names, folded, parts_of
from index.components.precedents import Precedent
from index.components.rules import is_never_a_component, is_within, last_name, looks_like_a_component

_SHORTEST_NAME = 3
_FILE_NAME_CHARS = 60


class Vocabulary:
    def __init__(self, guide: Guide, labeller: Labeller, hints: Sequence[Hint], issues: Sequence[Precedent]) -> None:
        self._guide, self._labeller, self._hints, self._issues = guide, labeller, hints, issues
        self.labels = set(filter(self.is_component, {label for issue in issues for label in issue.labels}))
        self._spelling = {label.lower(): label for label in sorted(self.labels)}
        # Any other label is sought by its own name. Families in a guide share too many names, such as `codegen`.
        others = () if guide.labels else filter(self.is_component, self.labels | labeller.labels)
        self._by_own_name = _own_names(tuple(sorted(label for label in others if label not in guide.components)))

    def labels_for(self, hint: Hint) -> list[str]:
        if hint.kind in ("tag", "dialect", "target"):
            return self._named(hint.text, self._guide.names_and_tags)
        if hint.kind in ("place", "frame"):
            by_path = self.label_of_path(hint.path or hint.printed_path)
            if by_path is not None:
                return [by_path] if by_path else []
            in_file = (hint.path or hint.printed_path.rpartition("/")[2])[-_FILE_NAME_CHARS:]
            return self._named(hint.text, self._guide.names)[:1] or self._named(in_file, self._guide.names)[-1:]
        return self._named(hint.text, self._guide.names)

    def is_target(self, label: str) -> bool:
        return label in self._guide.target_labels

    def label_of_path(self, path: str) -> str | None:
        """The guide's label, unless the repository's own labeller has a finer one. Empty for an ignored path."""
        if not path:
            return None
        guided = self._guide.label_of_path(path)
        own = filter(self.is_component, self._labeller.labels_of(path))
        finer = next((label for label in own if guided is None or is_within(label, guided)), None)
        return finer or (guided and self._as_spelled(guided))

    def _named(self, text: str, guided: Names) -> list[str]:
        parts = parts_of(text)
        return [*map(self._as_spelled, guided.labels_in(parts)), *self._by_own_name.labels_in(parts)]

    def _as_spelled(self, label: str) -> str:
        return self._spelling.get(label.lower(), label)

    def is_component(self, label: str) -> bool:
        """Only on positive evidence, because no list could hold every tracker's words for states and priorities."""
        if label in self._guide.components:
            return True
        if is_never_a_component(label):
            return False
        if self._guide.labels:
            return label in self._guide.families
        if label in self._labeller.labels or looks_like_a_component(label):
            return True
        is_below_repo = any(is_within(label.lower(), name) for name in parts_of(self._guide.repo))
        return is_below_repo or folded(last_name(label)) in self._code_names

    @cached_property
    def _code_names(self) -> set[str]:
        """The folders, files, passes and tools that the report and those like it show."""
        failures = [signature for issue in self._issues for signature in issue.signatures]
        paths = [
            *(hint.path for hint in self._hints),
            *(path for issue in self._issues for path in issue.fixed_files),
            *(failure.file for failure in failures),
        ]
        names = {
            *(part.partition(".")[0] for path in paths for part in path.split("/")),
            *(hint.text for hint in self._hints if hint.kind in ("pass", "tool")),
            *(failure.pass_name for failure in failures),
        }
        return set(map(folded, names)) - {""}


@lru_cache(maxsize=256)
def _own_names(labels: Sequence[str]) -> Names:
    """A label for `macros` is also named by `macro`."""
    names = ((folded(last_name(label)), label) for label in labels)
    spellings = ((spelling, label) for name, label in names for spelling in (name.removesuffix("s"), name))
    return Names({name: label for name, label in spellings if len(name) >= _SHORTEST_NAME})
