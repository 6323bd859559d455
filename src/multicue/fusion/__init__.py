"""Combining cues in kernel machines. This package sees matrices and integer labels, never an image.

The three fusions are also scikit-learn estimators, for anyone's feature matrices:
`MultiCueKernel`, `DiscriminativeAccumulation` and `Stacking`.
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from multicue.fusion.estimators import DiscriminativeAccumulation, MultiCueKernel, Stacking

__all__ = ["DiscriminativeAccumulation", "MultiCueKernel", "Stacking"]


def __getattr__(name: str) -> object:
    """Import the estimators on first use: labelling should not wait for scikit-learn."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from multicue.fusion import estimators

    return getattr(estimators, name)
