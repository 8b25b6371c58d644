"""Who answers a command: the local store, or the team's server."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from bot.cli.output import how_to_fill, note

if TYPE_CHECKING:
    from bot.groups.night import Ask
    from bot.lookup.hits import Filters, Hit
    from bot.lookup.show import Known
    from bot.triage.model import Triage
    from bot.triage.report import Report
    from index.threads.refs import Ref


class StoreOrServer:
    def __init__(self, server: str | None) -> None:
        from bot.workspace import Workspace

        self.workspace = Workspace()  # beside a server, its store is never opened
        self.client = None
        if server:
            from bot.client import Client

            self.client = Client(server, self.workspace.settings.api_token)

    def advice(self) -> str:
        """How to fill the local store, if it is what answers and it is empty."""
        return "" if self.client or self.workspace.index.snapshot().rows["kind"].any() else how_to_fill(self.workspace)

    def named(self, name: str) -> "Ref":
        from bot.lookup.names import named
        from index.threads.refs import parse_ref

        return (parse_ref(name) or self.client.show(name).ref) if self.client else named(self.workspace, name)

    def search(self, words: str, filters: "Filters") -> list["Hit"]:
        if self.client:
            return self.client.search(words, filters)
        self.workspace.embedder.preload()
        from bot.lookup.search import search

        return search(self.workspace, words, filters)

    def show(self, name: str) -> "Known":
        from bot.lookup.show import show

        return self.client.show(name) if self.client else show(self.workspace, self.named(name))


class Asker(StoreOrServer):
    """It can triage too. With `public`, no private repository shows but the report's own."""

    def __init__(self, server: str | None, binaries: Sequence[Path] = (), *, public: bool = False) -> None:
        super().__init__(server)
        self._binaries = binaries
        self._told: set[str] = set()
        self.ask: Ask
        workspace = self.workspace
        if self.client:
            self.ask, self.projects = partial(self.client.triage, public=public), workspace.project_files
            return
        workspace.embedder.preload()
        from bot.drafting import for_public, preview

        if advice := self.advice():
            note(advice)
        self.ask, self.projects = partial(for_public if public else preview, workspace), workspace.projects

    def ask_with_symbols(self, report: "Report") -> "Triage":
        from msgspec.structs import replace

        from bot.cli.symbols.traces import symbolized

        named = symbolized(report.body, self._binaries, self.projects, self._tell_once)
        if self._binaries and named == report.body:
            self._tell_once(
                "One log got no names from --binary. "
                "It takes the very build that printed a 'Stack dump without symbol names'."
            )
        return self.ask(replace(report, body=named))

    def _tell_once(self, message: str) -> None:
        if message not in self._told:
            self._told.add(message)
            note(message)
