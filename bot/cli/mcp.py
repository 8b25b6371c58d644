from functools import partial

import typer

from bot.cli.output import ServerOption

app = typer.Typer()


@app.command("mcp", epilog="Example: seenit mcp --server https://seenit.example.org")
def serve_mcp(server: ServerOption = None) -> None:
    """Answer a coding agent over MCP, on standard input and output. Its tools only read."""
    from bot.cli.source import Asker
    from bot.mcp.server import Backend, build_server
    from bot.suspects.clone import suspects_in_clone

    asker = Asker(server)
    suspects = partial(suspects_in_clone, asker.workspace)
    backend = Backend(asker.ask_with_symbols, asker.search, asker.show, suspects, asker.projects, asker.advice)
    build_server(backend).run()
