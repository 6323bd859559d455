"""An evaluation as tables for a person."""

from collections.abc import Mapping

from multicue.cli.terminal import console, show, show_table
from multicue.evaluation import Evaluation
from multicue.evaluation.metrics import ClassScore
from multicue.evaluation.scores import Method, Scores

MOST_CONFUSIONS = 20
"""Listed in place of a matrix that is too wide."""


def show_evaluation(evaluation: Evaluation) -> None:
    for name, scores in evaluation.by_axis.items():
        if evaluation.axes:
            show(f"=== {name} ===")
        _show_summary(scores)
        _show_methods(scores)
        _show_classes("Class", scores.classes)
        _show_confusion("", scores)
        rows = [(f"{c.min_confidence:.2f}", c.answered, c.accuracy) for c in scores.coverage]
        show_table(["Confidence at least", "Share answered", "Accuracy"], rows)
        if scores.fusions:
            _show_comparison(scores.cues | scores.fusions)
    if evaluation.axes and evaluation.scores:
        show(f"Every axis is right in {evaluation.scores.accuracy:.3f} of the images that have them all.")
    if evaluation.contains:
        _show_classes("Contains", evaluation.contains)


def _show_summary(scores: Scores) -> None:
    low, high = scores.accuracy_interval
    show(f"Accuracy {scores.accuracy:.3f} (95% interval {low:.3f} to {high:.3f}) on {scores.count:,} images")
    show(f"Macro-F1 {scores.macro_f1:.3f}, expected calibration error {scores.expected_calibration_error:.3f}")
    right = f", and {scores.answered_accuracy:.1%} of those are right" if scores.answered else ""
    show(f"{scores.answered:.1%} get a label other than unknown{right}")
    if scores.irma_error is not None:
        show(f"IRMA error {scores.irma_error:.2f} with wildcards, {scores.irma_error_without_wildcards:.2f} without")


def _show_methods(scores: Scores) -> None:
    methods = {f"{cue} alone": method for cue, method in scores.cues.items()}
    methods |= scores.fusions or {"fused": scores}
    rows: list[tuple[object, ...]] = [("majority class", scores.majority_baseline, None, None, None, None)]
    for name, m in methods.items():
        weights = ", ".join(f"{cue} {weight:.2f}" for cue, weight in m.weights.items()) if len(m.weights) > 1 else ""
        rows.append((name, m.accuracy, m.macro_f1, f"{m.cost:.1f}", round(m.support_vectors or 0) or None, weights))
    show_table(["Method", "Accuracy", "Macro-F1", "Cost", "Vectors", "Weights"], rows)
    if test := scores.paired_test:
        show(f"Against {test.cue} alone, fusion gains {test.gained} and loses {test.lost} (p = {test.p_value:.2g}).")


def _show_classes(heading: str, classes: Mapping[str, ClassScore]) -> None:
    rows = [(name, c.precision, c.recall, c.f1, c.support) for name, c in classes.items()]
    show_table([heading, "Precision", "Recall", "F-score", "Images"], rows)


def _show_comparison(methods: Mapping[str, Method]) -> None:
    names = sorted({name for method in methods.values() for name in method.classes})
    rows = [(name, *(m.classes[name].f1 if name in m.classes else None for m in methods.values())) for name in names]
    show_table(["F-score", *methods], rows)
    for name, method in methods.items():
        _show_confusion(f" of {name}", method)


def _show_confusion(of: str, method: Method) -> None:
    """A matrix with numbered columns, each as narrow as it can be; or else the commonest mistakes."""
    cells = [
        [n, *(row[guess] or "." for row in method.confusion.values())] for n, guess in enumerate(method.confusion, 1)
    ]
    widths = [max(len(str(cell)) for cell in column) + 1 for column in cells]
    room = min(console().width - sum(widths), max(map(len, method.confusion)) + 3)
    if room < min(12, max(map(len, method.confusion)) + 3):
        wrong = [(t, g, n) for t, row in method.confusion.items() for g, n in row.items() if n and t != g]
        show(f"Commonest confusions{of}; --json has the whole matrix")
        show_table(["Truth", "Guess", "Images"], sorted(wrong, key=lambda pair: -pair[2])[:MOST_CONFUSIONS])
        return
    show(f"Confusion matrix{of}: truth in rows, guesses in columns")
    names = ["", *(f"{n:2} {name}" for n, name in enumerate(method.confusion, 1))]
    for name, line in zip(names, zip(*cells, strict=True), strict=True):
        show(f"{name[:room]:{room}}" + "".join(f"{cell:>{width}}" for cell, width in zip(line, widths, strict=True)))
