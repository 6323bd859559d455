"""`multicue review`."""

import gc
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from multicue.cli import options
from multicue.cli.terminal import running, say


def review(
    path: Annotated[
        Path, typer.Argument(metavar="RESULTS|FOLDER", help="What `label` or `audit` wrote, or unlabelled images.")
    ],
    port: Annotated[
        int, typer.Option(min=0, max=65535, metavar="N", show_default=False, help="Default: any that is free.")
    ] = 0,
    model: Annotated[
        str | None, typer.Option(metavar="FILE", help="The model that made the results, if it is not built in.")
    ] = None,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Only print the address.")] = False,
    jobs: options.Jobs = None,
) -> None:
    """See and correct labels in the browser, or teach your own classes, and train again."""
    # Sweeps for garbage through so many lasting objects would double the start-up time, and stall the page.
    gc.disable()
    from multicue.review.server import Server
    from multicue.review.session import Session

    with running(jobs, None) as workers:
        session = Session(path, workers, model)
    gc.freeze()
    gc.enable()
    server = Server(session, port)
    say(f"Reviewing {len(session.records):,} images. Decisions go to {session.collection.decisions_path}.")
    say("Open this address, and keep it to yourself. Ctrl-C stops the server.")
    typer.echo(server.address)
    with suppress(KeyboardInterrupt):
        server.run(browser=not no_browser)
