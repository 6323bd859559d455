"""Records' images for the page. They are decoded in other processes, since a decoder can crash."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from queue import LifoQueue
from threading import Thread

from multicue.execution import Workers
from multicue.readers import reopen
from multicue.records import Record

THUMBNAIL, LARGE = 360, 1400
"""Pixels along the longer side."""
MOST_PROCESSES = 4
"""A browser asks one server for about this many images at a time."""
REMEMBERED = 1_500
"""Pictures kept in memory: a few tens of megabytes."""
SECONDS = 60
QUALITY = 85


@dataclass(frozen=True)
class Picture:
    """`size` is that of the image to which the record's panel boxes refer, if it has any."""

    jpeg: bytes
    size: tuple[int, int]


class Pictures:
    """For several threads at once. Nothing is written to disk."""

    def __init__(self, records: Sequence[Record], jobs: int) -> None:
        self._records = records
        self._workers = [Workers(1, time_limit=SECONDS) for _ in range(min(jobs, MOST_PROCESSES))]
        self._idle: LifoQueue[Workers] = LifoQueue()
        for workers in self._workers:
            self._idle.put(workers)
        self.get = lru_cache(REMEMBERED)(self._decode)
        Thread(target=self.get, args=[0, THUMBNAIL], daemon=True).start()  # A process starts while the browser does.

    def close(self) -> None:
        for workers in self._workers:
            workers.close()

    def _decode(self, number: int, side: int) -> Picture | None:
        """None for a caption alone, and for a file that is gone or cannot be read."""
        workers = self._idle.get()
        try:
            [picture] = workers.map(_pictures, [(self._records[number], side)], lambda order, reason: None)
        finally:
            self._idle.put(workers)
        return picture


def _pictures(orders: Sequence[tuple[Record, int]]) -> list[Picture | None]:
    return [_picture(record, side) for record, side in orders]


def _picture(record: Record, side: int) -> Picture | None:
    if (image := reopen(record, None if record.panels and side == LARGE else side)) is None:
        return None
    size, jpeg = image.size, io.BytesIO()
    image.thumbnail((side, side))
    image.save(jpeg, "JPEG", quality=QUALITY, subsampling=0)
    return Picture(jpeg.getvalue(), size)
