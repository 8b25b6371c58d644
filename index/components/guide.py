"""What is known of one repository's components. docs/projects.md explains each key."""

from functools import cached_property
from pathlib import Path

from msgspec import Struct

from index.components.names import Names, folded
from index.data_files import read_toml, refusing_faults
from index.projects.globs import Globs
from index.projects.model import Repo, Word

BUNDLED = Path(__file__).parent / "data"


class Component(Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    paths: tuple[Word, ...] = ()  # parts of a path
    names: tuple[Word, ...] = ()  # passes, classes, namespaces, tools and phrases
    tags: tuple[Word, ...] = ()  # too short or common to count anywhere but as a title's tag, a dialect or a target


class Guide(Struct, frozen=True, forbid_unknown_fields=True, kw_only=True, dict=True):
    repo: Repo
    labels: tuple[Word, ...] = ()  # patterns for its other component labels; with these, none is guessed
    targets: tuple[Word, ...] = ()  # patterns for the labels that each stand for one target
    ignored_names: tuple[Word, ...] = ()  # phrases that hold a component's name without meaning it
    ignored_paths: tuple[Word, ...] = ()  # libraries whose failures are their callers' fault
    components: dict[Word, Component] = {}

    @cached_property
    def families(self) -> Globs:
        return Globs(self.labels)

    @cached_property
    def target_labels(self) -> Globs:
        return Globs(self.targets)

    @cached_property
    def names(self) -> Names:
        return Names(self._labels_by_name)

    @cached_property
    def names_and_tags(self) -> Names:
        tagged = {folded(tag): label for label, component in self.components.items() for tag in component.tags}
        return Names(self._labels_by_name | tagged)

    def label_of_path(self, path: str) -> str | None:
        """Empty for an ignored path, and None for an unknown one."""
        return next((label for part, label in self._longest_paths_first if part in path), None)

    @cached_property
    def _labels_by_name(self) -> dict[str, str]:
        named = {folded(name): label for label, component in self.components.items() for name in component.names}
        return named | dict.fromkeys(map(folded, self.ignored_names), "")

    @cached_property
    def _longest_paths_first(self) -> list[tuple[str, str]]:
        paths = {part: label for label, component in self.components.items() for part in component.paths}
        return sorted((paths | dict.fromkeys(self.ignored_paths, "")).items(), key=lambda entry: -len(entry[0]))


def load_guides(user_folder: Path) -> dict[str, Guide]:
    """By repository. A user's file replaces a bundled one for the same repo."""
    paths = (path for folder in (BUNDLED, user_folder) for path in sorted(folder.glob("*.toml")))
    return {guide.repo.lower(): guide for guide in map(_read_guide, paths)}


def _read_guide(path: Path) -> Guide:
    with refusing_faults(path, "components", "docs/projects.md"):
        return read_toml(path, Guide)
