"""What is known of a repository as a whole."""

from msgspec import Struct


class RepoInfo(Struct, frozen=True, omit_defaults=True, kw_only=True):
    private: bool | None = None  # None: GitHub has not said
    github_id: int | None = None
    default_branch: str | None = None
    codeowners: str = ""  # the text of its CODEOWNERS
    labeller: str = ""  # the text of its path labeller's configuration
