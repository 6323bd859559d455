"""One unit of work: small enough to send to a worker, and known without decoding a pixel."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from multicue.readers.formats import Format
from multicue.records import Record, Status

if TYPE_CHECKING:
    from PIL.Image import Image


@dataclass(frozen=True, slots=True)
class Source:
    """A file, a PMC id, an image in memory, or a caption alone."""

    id: str
    path: str
    """An absolute path or a PMC id. For a caption alone, its table; empty for what is only in memory."""
    caption: str | None = None
    group: str | None = None
    """Keyed pseudonym of a DICOM file's patient."""
    series: str | None = None
    """Keyed pseudonym of a DICOM file's series or, if it names none, of its path."""
    header: str | None = None
    """The value of the DICOM tag that `discover` was asked for."""
    part: str | None = None
    """The record id of the one figure or page that is meant, in a file that may hold several."""
    status: Status = "ok"
    """Anything but `ok` was settled at discovery, for the reason in `message`."""
    message: str | None = None
    format: Format | None = None
    """None until the file has been looked at."""
    image: Image | None = field(default=None, hash=False, repr=False)

    @property
    def is_dicom(self) -> bool:
        return self.format is Format.DICOM

    def record(self) -> Record:
        """A new record of what is known so far."""
        return Record(
            self.id,
            self.path,
            self.status,
            self.message,
            caption=self.caption,
            series=self.series,
            header=self.header,
        )

    def settled(self, status: Status, reason: str) -> Source:
        """This source with its outcome fixed, so that it is never decoded."""
        return replace(self, status=status, message=reason)

    def failed(self, reason: str) -> Record:
        """The `error` record of this source."""
        return self.settled("error", reason).record()
