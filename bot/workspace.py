"""One seenit home with its store and indexes, each opened on first use."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from bot.settings import Config, RepoConfig, Settings, read_config, read_settings
from index.projects.catalog import Projects, load_projects

if TYPE_CHECKING:
    from index.components.guide import Guide
    from index.embedding.embedder import Embedder
    from index.ranking.model import Weights
    from index.search.index import SearchIndex
    from index.store.store import Store


class Workspace:
    def __init__(self, settings: Settings | None = None) -> None:
        self.settings = settings or read_settings()

    @cached_property
    def config(self) -> Config:
        return read_config(self.settings.config_path)

    @cached_property
    def project_files(self) -> Projects:
        return load_projects(self.settings.home / "projects")

    @cached_property
    def guides(self) -> dict[str, "Guide"]:
        from index.components.guide import load_guides

        return load_guides(self.settings.home / "components")

    @property
    def projects(self) -> Projects:
        return self.store.projects

    def config_of(self, repo: str | None) -> RepoConfig:
        """By the repository's present name: a rename does not silence seenit."""
        repos = self.config.repos
        listed = dict(zip(map(self.projects.canonical, repos), repos.values(), strict=True)) if repos else {}
        return listed.get(repo or "", RepoConfig("off"))

    def known_repos(self) -> set[str]:
        return self.store.repo_names() | {project.repo for project in self.projects}

    @property
    def database_url(self) -> str:
        return self.settings.database_url or f"sqlite:///{self.settings.home.resolve() / 'seenit.db'}"

    @cached_property
    def store(self) -> "Store":
        from index.store.moves import open_store

        self.settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)  # it may hold private repos and keys
        return open_store(self.database_url, self.project_files)

    @property
    def model(self) -> str:
        return self.settings.model or self.config.model

    @cached_property
    def embedder(self) -> "Embedder":
        from index.embedding.embedder import shared_embedder

        return shared_embedder(self.model, self.settings.cache)

    @property
    def weights_path(self) -> Path:
        return self.settings.home / "weights.json"

    @cached_property
    def weights(self) -> "Weights":
        from index.ranking.model import load_weights

        return load_weights(self.weights_path, self.model)

    @property
    def index_folder(self) -> Path:
        return self.settings.home / "indexes"

    @cached_property
    def index(self) -> "SearchIndex":
        from index.search.index import SearchIndex

        return SearchIndex(self.index_folder, self.store, self.embedder)
