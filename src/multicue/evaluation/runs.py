"""Scoring ImageCLEF run files, in which each line is `id code`."""

from dataclasses import dataclass
from pathlib import Path

from multicue.errors import TableError
from multicue.readers.table_files import read_text
from multicue.taxonomy.irma import CODE, Irma


@dataclass(frozen=True)
class RunScore:
    """`irma_error` is summed over the images. `accuracy` is the share whose code is right in full."""

    images: int
    irma_error: float
    accuracy: float


def score_run(truth: Path, run: Path, irma: Irma) -> RunScore:
    """Raises TableError unless the run answers each image of the truth exactly once."""
    codes, answers = _read_run(truth), _read_run(run)
    irma.tidy(list(codes.values()))
    for fault, ids in (("lacks", codes.keys() - answers), ("has unknown", answers.keys() - codes)):
        if ids:
            raise TableError(f"{run} {fault} ids of {truth}: {', '.join(sorted(ids)[:5])} ({len(ids)} in all).")
    return RunScore(
        len(codes),
        sum(irma.cost(code, answers[id]) for id, code in codes.items()),
        sum(code == answers[id] for id, code in codes.items()) / len(codes),
    )


def _read_run(path: Path) -> dict[str, str]:
    codes: dict[str, str] = {}
    for number, line in enumerate(read_text(path).splitlines(), 1):
        match line.split():
            case []:
                continue
            case [id, _] if id in codes:
                raise TableError(f"{path}, line {number}: the id {id} is repeated. Keep one line for each image.")
            case [id, code] if CODE.fullmatch(code):
                codes[id] = code
            case _:
                raise TableError(f"{path}, line {number}: {line[:60]!r} is not like '1880 1121-127-700-500'.")
    if not codes:
        raise TableError(f"{path} is empty. It needs a line `id code` for each image.")
    return codes
