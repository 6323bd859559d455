"""Filling in what a figure contains, and its panels."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from multicue.cues import Kinds
from multicue.fusion.comparison import Comparison
from multicue.labeler.model import Model, head_for
from multicue.records import DIGITS, Panel, Record, Sample


def add_contents(model: Model, comparison: Comparison, samples: Sequence[Sample], records: Sequence[Record]) -> None:
    """A figure contains each kind that is likelier there than not, and at least the likeliest one."""
    if not model.contents or not (head := head_for(model.contents.heads, comparison.features)):
        return
    cue = next((cue for cue in model.cues.values() if isinstance(cue, Kinds)), None)
    for sample, record, row in zip(samples, records, head.probabilities(comparison), strict=True):
        kinds = zip(model.contents.kinds, row.tolist(), strict=True)
        present = {kind: chance for kind, chance in kinds if chance >= min(0.5, row.max())}
        record.contains = list(present)
        if cue and sample.image:
            record.panels = _panels(cue, sample, present)


def _panels(cue: Kinds, sample: Sample, present: Mapping[str, float]) -> list[Panel]:
    """Each panel gets the kind, of those present, that holds most of it.

    Its confidence is that kind's share among them, times the chance that the kind is in the figure at all.
    """
    assert sample.image is not None
    figure, size = cue.extract(sample), sample.image.size
    across, down = (native / reduced for native, reduced in zip(sample.size or size, size, strict=True))
    panels = []
    for panel, row in zip(figure.panels, cue.of_panels(figure).tolist(), strict=True):
        shares = dict(zip(cue.names, row, strict=True))
        held = {kind: shares.get(kind, 0.0) + 1e-9 for kind in present}
        kind = max(held, key=held.__getitem__)
        left, top, right, bottom = panel.box
        box = round(left * across), round(top * down), round(right * across), round(bottom * down)
        confidence = round(present[kind] * held[kind] / sum(held.values()), DIGITS)
        panels.append(replace(panel, box=box, kind=kind, confidence=confidence))
    return panels
