from typing import Annotated

import typer

from index.errors import BadInputError

app = typer.Typer()


@app.command(epilog="Example: SEENIT_WEBHOOK_SECRET=… seenit serve --port 8000")
def serve(
    port: Annotated[int, typer.Option(min=0, max=65535, envvar="SEENIT_PORT", help="0 picks a free one.")] = 8000,
    host: Annotated[str, typer.Option(envvar="SEENIT_HOST", help="0.0.0.0 listens on every interface.")] = "127.0.0.1",
) -> None:
    """Run the bot: webhooks, the API, the pages and the scheduled sync."""
    import socket

    import uvicorn

    try:  # uvicorn would find out only after loading the model
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except (OSError, TypeError) as error:
        raise BadInputError(f"Cannot listen on {host}:{port} ({error}). Choose another --host or --port.") from None
    uvicorn.run(
        "webhooks.app:create_app",
        factory=True,
        host=host,
        port=port,
        log_config=None,
        access_log=False,  # addresses hold what people search for
        timeout_graceful_shutdown=5,
    )
