"""`multicue cache`."""

import typer

from multicue.cli.terminal import say

app = typer.Typer(help="Fetch the encoder, or empty the cache. MULTICUE_CACHE moves it.", no_args_is_help=True)


@app.command()
def download() -> None:
    """Fetch the encoder's weights, for use without internet."""
    from multicue.cues.dinov2.weights import graph_file, weights_file

    weights_file()
    say(f"The encoder is in {graph_file().parent}. Copy that folder into the cache of a machine without internet.")


@app.command()
def clear() -> None:
    """Remove cached features, papers and compiled code. The weights stay."""
    from multicue import cache

    cache.clear()
    say("Cleared the cache, and kept the weights.")
