"""Splitting a figure into panels, each with its letter and its piece of the caption."""

import numpy as np
from PIL.Image import Image

from multicue.panels.captions import caption_pieces
from multicue.panels.gutters import gutters, pixel_traits, profiles, trim
from multicue.records import Box, Panel

__all__ = ["split"]


def split(image: Image, caption: str | None) -> list[Panel]:
    """The panels of an L or RGB figure in reading order: at least one."""
    traits = pixel_traits(np.asarray(image.convert("L")), np.asarray(image.getchannel(0)))

    def divide(box: Box) -> list[Box]:
        box = trim(traits, box)
        for axis in (1, 0):
            extent, length = box[2 + axis] - box[axis], box[3 - axis] - box[1 - axis]
            found = gutters(profiles(traits, box)[axis], axis, length).tolist()
            for start, stop, _ in sorted(found, key=lambda gutter: gutter[0] - gutter[1]):
                if stop - start >= 6 and min(start, extent - stop) > max(image.size) / 5:
                    at = box[axis] + (start + stop) // 2
                    if axis:
                        return divide((*box[:3], at)) + divide((box[0], at, *box[2:]))
                    return divide((*box[:2], at, box[3])) + divide((at, *box[1:]))
        return [box]

    boxes = divide((0, 0, *image.size))
    pieces = caption_pieces(caption or "")
    if len(pieces) == len(boxes):
        return [Panel(box, letter=k, caption=v) for box, (k, v) in zip(boxes, pieces.items(), strict=True)]
    return [Panel(box, caption=caption) for box in boxes]
