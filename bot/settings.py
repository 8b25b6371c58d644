"""Settings from the environment and from `seenit.toml`."""

import os
import tomllib
from pathlib import Path
from typing import Annotated, Literal, get_args

import msgspec
from platformdirs import user_data_path

from index.errors import BadInputError
from index.text_files import open_text

CREDENTIALS_FILE = "credentials.json"
DEFAULT_MODEL = "ibm-granite/granite-embedding-small-english-r2"

Mode = Literal["auto", "approve", "command", "off"]
Positive = Annotated[int, msgspec.Meta(gt=0)]


class RepoConfig(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    mode: Mode
    labels: bool = False  # add a sure component label
    ask: bool = False  # ask for what a crash report lacks


class Config(msgspec.Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    """The contents of `seenit.toml`."""

    model: str = DEFAULT_MODEL
    repos: dict[str, RepoConfig] = {}
    ignored_users: tuple[str, ...] = ()  # bots that run from ordinary accounts


class SavedApp(msgspec.Struct, frozen=True, omit_defaults=True):
    """What `seenit init` keeps in the home. The environment overrides it."""

    app_id: str
    app_key: str
    webhook_secret: str | None = None


class Settings(msgspec.Struct, frozen=True, kw_only=True):
    """Each field is read from `SEENIT_` and its name in capitals."""

    home: Path
    cache: Path | None = None
    model: str | None = None
    database_url: str | None = None
    webhook_secret: str | None = None
    api_token: str | None = None
    github_url: str = "https://api.github.com"
    github_token: str | None = None  # also from GITHUB_TOKEN or GH_TOKEN
    app_id: str | None = None
    app_key: str | None = None  # the private key, or the path of its file
    write_timeout: Positive = 15  # seconds for GitHub to answer a write
    writes_per_minute: Positive = 75  # GitHub allows 80 new comments a minute and 500 an hour
    writes_per_hour: Positive = 475
    sync_schedule: str = "*/15 * * * *"  # cron, or "off"

    @property
    def has_credentials(self) -> bool:
        return bool(self.github_token or (self.app_id and self.app_key))

    @property
    def config_path(self) -> Path:
        return self.home / "seenit.toml"


def read_settings() -> Settings:
    given = {name: value for name in Settings.__struct_fields__ if (value := _variable(f"SEENIT_{name.upper()}"))}
    home = given.get("home") or str(user_data_path("seenit"))
    token = _variable("GITHUB_TOKEN") or _variable("GH_TOKEN") or None
    values = {"home": home, "github_token": token} | _saved_app(Path(home).expanduser() / CREDENTIALS_FILE) | given
    try:
        return msgspec.convert(values, Settings, strict=False, dec_hook=lambda _, path: Path(path).expanduser())
    except msgspec.ValidationError as error:
        problem, _, name = str(error).partition(" - at `$.")
        raise BadInputError(f"SEENIT_{name.rstrip('`').upper()} is not valid. {problem}.") from None


def _variable(name: str) -> str:
    """A token that was read from a file often ends in a line break, which no request could repeat."""
    value = os.environ.get(name, "")
    return value.strip() if name.endswith("_TOKEN") else value


def _saved_app(path: Path) -> dict[str, str | None]:
    try:
        return msgspec.structs.asdict(msgspec.json.decode(path.read_bytes(), type=SavedApp))
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except (OSError, msgspec.DecodeError) as error:
        raise BadInputError(f"Cannot read {path} ({error}). Restore it, or remove it and run `seenit init`.") from None


def read_config(path: Path) -> Config:
    if not path.exists():
        return Config()
    try:
        with open_text(path) as file:
            table = tomllib.loads(file.read())
        _check_modes(path, table.get("repos"))
        return msgspec.convert(table, Config)
    except (tomllib.TOMLDecodeError, msgspec.ValidationError) as error:
        raise BadInputError(f"{path}: {error}") from None


def _check_modes(path: Path, repos: object) -> None:
    for name, settings in repos.items() if isinstance(repos, dict) else ():
        if not (isinstance(settings, dict) and settings.get("mode") in get_args(Mode)):
            modes = ", ".join(f'"{mode}"' for mode in get_args(Mode))
            raise BadInputError(f'{path}: [repos."{name}"] needs a `mode`, one of {modes}.')
