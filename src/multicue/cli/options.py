"""Options that several commands share."""

from pathlib import Path
from typing import Annotated, Any, Literal

import typer

TRAINING, RUNNING, DICOM = "Training", "Running", "DICOM"


def _option(*names: str, panel: str | None = None, **settings: Any) -> Any:
    return typer.Option(*names, rich_help_panel=panel, show_default=False, **settings)


LabelsPath = Annotated[
    Path,
    typer.Argument(
        metavar="LABELS",
        help="A table with `image` and `label` columns, or a folder with a subfolder for each class.",
    ),
]
Out = Annotated[
    str | None,
    _option("--out", "-o", metavar="OUT", help="A .csv, .jsonl or .parquet file, or - for JSON Lines."),
]
Json = Annotated[bool, _option("--json", help="Print JSON instead of tables.")]
MinConfidence = Annotated[
    float | None, _option(min=0, max=1, metavar="P", help="How sure a label has to be. Default: 0.7.")
]

RecipeName = Annotated[
    Literal["default", "rafkind2006", "tommasi2007"] | None,
    _option(panel=TRAINING, help="The cues and fusion to start from."),
]
Cues = Annotated[
    str | None,
    _option(panel=TRAINING, metavar="NAME,...", help="Cues, or ONNX files, in place of the recipe's."),
]
Fusion = Annotated[Literal["stack", "das", "mck"] | None, _option(panel=TRAINING, help="How cues are fused.")]
Multiclass = Annotated[Literal["ova", "ovo"] | None, _option(panel=TRAINING, help="One-vs-all or one-vs-one.")]
Columns = Annotated[
    str | None,
    _option("--label", panel=TRAINING, metavar="COLUMN,...", help="What to learn. Default: label."),
]
TaxonomyName = Annotated[
    Literal["flat", "paths", "sets", "irma"] | None,
    _option(panel=TRAINING, help="The labels' inner structure. Default: flat."),
]
IrmaCodes = Annotated[Path | None, _option(panel=TRAINING, metavar="FILE", help="The IRMA code table.")]
Seed = Annotated[int | None, _option(panel=TRAINING, metavar="N", help="For folds and samples. Default: 0.")]

Jobs = Annotated[int | None, _option(panel=RUNNING, metavar="N", help="Processes. Default: one for each core.")]
Scheduler = Annotated[str | None, _option(panel=RUNNING, metavar="ADDRESS", help="Run on this Dask cluster.")]

Modalities = Annotated[
    str | None, _option("--modality", panel=DICOM, metavar="CODE,...", help="Read only these, such as CR,DX.")
]
PerSeries = Annotated[
    int | None, _option(panel=DICOM, metavar="N", help="Slices to read of a CT or MR series. Default: 5.")
]


def given(**options: Any) -> dict[str, Any]:
    """Those that the user set. The library has the defaults."""
    return {name: value for name, value in options.items() if value is not None}
