"""The tools. None of them changes the store or GitHub."""

from collections.abc import Callable
from functools import wraps
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple, ParamSpec

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

from bot.groups.files import read_paths
from bot.groups.gather import gather
from bot.groups.night import Ask, triage_night
from bot.groups.report import triage_input
from bot.lookup.hits import Filters, Hit, HitKind, HitState, read_filters
from bot.lookup.show import Known
from bot.lookup.symbols import absence
from bot.mcp import brief
from bot.render.json import to_json
from bot.suspects.rank import Suspects
from bot.triage.report import MAX_REPORT_CHARS
from bot.unpack import Unpacked
from index.errors import BadInputError, SeenitError
from index.history.git import Repository
from index.projects.catalog import Projects
from index.threads.fields import text_of
from index.threads.refs import checked_repo

P = ParamSpec("P")
_MOST_HITS = 20
_INSTRUCTIONS = (
    "seenit knows compiler bug trackers. Before you debug a crash or a build error, or file an issue, pass its log to "
    f"`triage`. Only the verdict `likely` means the same bug. {brief.WARNING}"
)


class Backend(NamedTuple):
    """The local store, or the team's server."""

    ask: Ask
    search: Callable[[str, Filters], list[Hit]]
    show: Callable[[str], Known]
    suspects: Callable[[str, Repository, str, str | None], Suspects]  # always worked out on this machine
    projects: Projects
    advice: Callable[[], str]  # why there can be no answer, such as an empty store


def build_server(source: Backend) -> MCPServer:
    server = MCPServer("seenit", instructions=_INSTRUCTIONS, version=version("seenit"), log_level="WARNING")

    def tool(answer: Callable[P, brief.Brief]) -> None:
        @wraps(answer)
        def as_text(*arguments: P.args, **named: P.kwargs) -> str:
            try:
                notes = " ".join(filter(None, [brief.WARNING, source.advice()]))
                return to_json({"note": notes} | answer(*arguments, **named)).decode()
            except SeenitError as error:
                raise ToolError(str(error)) from None

        server.tool(annotations=ToolAnnotations(read_only_hint=True), structured_output=False)(as_text)

    @tool
    def triage(text: str, repo: str | None = None, title: str = "", page: int = 1) -> brief.Brief:
        """Has anyone seen this failure, whose code is it, and is there a fix?

        `text` is the whole log or report. `repo` (owner/name) is where it would be filed. A log with several distinct
        failures gets a list of `bugs`, in pages.
        """
        notes: list[str] = []
        log = iter([Unpacked("text", _log(text))])
        night = triage_input(log, source.ask, source.projects, checked_repo(repo), title, notes.append)
        answer = brief.of_report(night.bugs[0]) if len(night.bugs) == 1 else brief.of_night(night, page)
        return ({"caution": notes} if notes else {}) | answer

    @tool
    def search(
        query: str,
        repo: str | None = None,
        state: HitState | None = None,
        kind: HitKind | None = None,
        merged_since: str | None = None,
        merged_until: str | None = None,
        limit: int = 10,
    ) -> brief.Brief:
        """Search issues, pull requests and commits by words, meaning, or an exact symbol, path or pass.

        Dates are like 2026-01-31, and `merged_until` leaves its own day out. `limit` is up to 20.
        """
        dates, words = {"merged_since": merged_since, "merged_until": merged_until}, text_of(query, "query")
        filters = read_filters(repo, state, kind, (), dates, min(limit, _MOST_HITS))
        hits = source.search(words, filters)
        return brief.of_hits(hits, absence(words, filters, hits))

    @tool
    def show(url: str, page: int = 1) -> brief.Brief:
        """Read a stored issue, pull request or commit, by URL or owner/repo#N: its links, and its text in pages."""
        return brief.of_thread(source.show(text_of(url, "url")), page)

    @tool
    def group(paths: list[str], repo: str | None = None, page: int = 1) -> brief.Brief:
        """Sort many failures into distinct bugs, each one known, fixed, regressed or new.

        `paths` are files, folders or globs on this machine: logs, archives or JUnit XML.
        """
        if "-" in paths:
            raise BadInputError("Standard input carries the protocol. Name a file.")
        gathered = gather(read_paths(paths), source.projects)
        return brief.of_night(triage_night(gathered, source.ask, checked_repo(repo)), page)

    @tool
    def suspects(text: str, git: str, range: str, repo: str | None = None) -> brief.Brief:
        """Which commit caused this failure? The likeliest first, with reasons and an order in which to bisect.

        `text` is the log. `git` is the path of a clone on this machine, and `range` is LAST_GOOD..FIRST_BAD in it.
        """
        return brief.of_suspects(source.suspects(_log(text), Repository(Path(git)), range, repo))

    return server


def _log(text: str) -> str:
    if len(text) > MAX_REPORT_CHARS:
        raise BadInputError(f"`text` is over the limit of {MAX_REPORT_CHARS >> 20} MB. Pass its end.")
    return text_of(text, "text")
