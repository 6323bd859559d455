"""`multicue info`."""

from typing import Annotated

import typer

from multicue.cli import options
from multicue.cli.terminal import show, show_json, show_table


def info(
    model: Annotated[str, typer.Argument(help="A model file, or figures or radiology.")],
    json: options.Json = False,
) -> None:
    """Say what a model answers, how it was made, and what it holds of its training images."""
    from multicue.labeler import load

    facts = load(model).info()
    if json:
        show_json(facts)
        return
    show(f"Model {facts['model']}: format {facts['format']}, features {facts['features']}")
    show(f"Recipe {facts['recipe']}: {facts['fusion']}, {facts['multiclass']}, {facts['taxonomy']} labels")
    show_table(["Cue", "Kernel", "The model holds"], [(n, c["kernel"], c["holds"]) for n, c in facts["cues"].items()])
    for name, axis in facts["axes"].items():
        for head in axis["heads"]:
            weights = (f"{cue} {share:.2f}" if share is not None else cue for cue, share in head["weights"].items())
            show(f"Head with {head['support_vectors']:,} support vectors: {', '.join(weights)}")
        show_table([name, "Training images"], axis["classes"].items())
    if facts["contains"]:
        show(f"Kinds of panel: {', '.join(facts['contains'])}")
