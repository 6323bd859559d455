"""The `multicue` command. Each file is one command, and imports what is heavy only when it runs."""

import sys

import typer

from multicue.cli import audit, cache, evaluate, export, extract, info, label, review, score, train
from multicue.cli.terminal import say, show_messages
from multicue.errors import MulticueError

app = typer.Typer(
    help="Label biomedical images: figures in papers, and radiology images.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode="markdown",
    pretty_exceptions_enable=False,  # They can show local variables, which may be patients' details.
)
for command in (
    *(label.label, train.train, evaluate.evaluate, score.score, extract.extract),
    *(audit.audit, review.review, export.export, info.info),
):
    app.command()(command)
app.add_typer(cache.app, name="cache")


def main() -> None:
    """Exit with 0 if no input failed, 1 if some did, and 2 for a wrong call."""
    show_messages()
    try:
        app(prog_name="multicue")
    except MulticueError as error:
        say(f"Error: {error}")
        sys.exit(2)
