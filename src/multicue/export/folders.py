"""A folder of images, with a spreadsheet that has a row for each."""

import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from multicue.errors import ReadError, UsageError
from multicue.execution import Workers
from multicue.export.crops import Crop
from multicue.export.names import Names
from multicue.export.outcome import Outcome
from multicue.export.reopening import over_images
from multicue.files import replacing, writing
from multicue.records import Record, holds_dicom
from multicue.results.destination import beside, check_destination, sole_writer
from multicue.results.sheets import write_sheet


@dataclass(frozen=True)
class Folder:
    """Where images and their spreadsheet go."""

    images: Path
    sheet: Path

    @classmethod
    def at(cls, out: Path, sheet_name: str) -> "Folder":
        """`blots` holds both; `blots.csv` is the spreadsheet, with its images in `blots` beside it."""
        folder = cls(out.with_suffix(""), out) if out.suffix.lower() == ".csv" else cls(out, out / sheet_name)
        check_new(folder.sheet)
        check_destination(beside(folder.images / sheet_name, "lock"))
        return folder

    def write(
        self,
        records: Sequence[Record],
        cut: Callable[..., list[Crop]],
        columns: Sequence[str],
        workers: Workers,
    ) -> Outcome:
        """Write what `cut(waiting, record, opener)` makes of each record.

        Images wait in a hidden folder until all are made, so an interrupted export leaves nothing behind.
        """
        outcome = Outcome(self.sheet)
        if not records:
            return outcome
        private = holds_dicom(records)
        with writing(self.sheet), self._waiting(private) as waiting:
            crops = []
            for record, made in over_images(partial(cut, waiting), records, workers, "Saving images"):
                if isinstance(made, ReadError):
                    outcome.failures.append(f"{record.id}: {made}")
                else:
                    crops += made
            if crops:
                self._place(crops, private)
                with replacing(self.sheet, private=private) as draft:
                    write_sheet((crop.row for crop in crops), columns, draft)
        outcome.count = len(crops)
        return outcome

    @contextmanager
    def _waiting(self, private: bool) -> Iterator[Path]:
        waiting = beside(self.sheet.absolute(), "partial")
        waiting.parent.mkdir(mode=_mode(private), parents=True, exist_ok=True)
        with sole_writer(self.sheet):
            check_new(self.sheet)
            shutil.rmtree(waiting, ignore_errors=True)  # What a killed export left.
            waiting.mkdir(mode=0o700)
            try:
                yield waiting
            finally:
                shutil.rmtree(waiting, ignore_errors=True)

    def _place(self, crops: Sequence[Crop], private: bool) -> None:
        if not (files := [(crop, crop.file) for crop in crops if crop.file]):
            return
        self.images.mkdir(mode=_mode(private), exist_ok=True)
        names = Names(self.images)
        for crop, file in files:
            if private:
                file.chmod(0o600)
            placed = file.replace(names.claim(crop.stem, file.suffix))
            crop.row["image"] = placed.relative_to(self.sheet.parent).as_posix()


def check_new(path: Path) -> None:
    """Refuse a file that is there already: it may hold the user's own work by now."""
    check_destination(path)
    if path.exists() or path.is_symlink():
        raise UsageError(f"{path} exists already, and is never overwritten. Remove it, or choose another -o.")


def _mode(private: bool) -> int:
    return 0o700 if private else 0o777
