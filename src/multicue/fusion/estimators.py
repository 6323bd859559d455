"""The three fusions as scikit-learn classifiers."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Literal, Self

import numpy as np
from joblib import effective_n_jobs
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_consistent_length, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, check_non_negative, validate_data

from multicue.arrays import Matrix
from multicue.fusion.calibration import Probabilities
from multicue.fusion.comparison import Comparison, SelfComparison
from multicue.fusion.heads import FusionName
from multicue.fusion.learner import Learner
from multicue.fusion.training_set import TrainingSet
from multicue.kernels import MEASURES, Family

FLOATS = [np.float64, np.float32]


class _FusionClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Settings are chosen, and probabilities calibrated, by cross-validation inside `fit`.

    Parameters
    ----------
    cues : mapping from a cue's name to its columns of X, as a slice or indices. By default X is one cue.
    kernels : "rbf", "chi2", "linear" or "polynomial", or a mapping from each cue's name to one of those.
    multiclass : "ova" for one-vs-all or "ovo" for one-vs-one.
    rank : references of a low-rank machine. By default it is exact up to 12,000 rows.

    Attributes
    ----------
    classes_ : the labels, in the order of `predict_proba`'s columns.
    weights_ : each cue's weight. Empty for `Stacking`.
    """

    fusion: ClassVar[FusionName]

    def __init__(
        self,
        cues: Mapping[str, slice | Sequence[int]] | None = None,
        kernels: Family | Mapping[str, Family] = "rbf",
        *,
        multiclass: Literal["ova", "ovo"] = "ova",
        rank: int | None = None,
        random_state: int | np.random.RandomState | None = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.cues = cues
        self.kernels = kernels
        self.multiclass = multiclass
        self.rank = rank
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Rows of one of the `groups` are never split between the inner folds."""
        matrix, y = validate_data(self, X, y, dtype=FLOATS)
        check_classification_targets(y)
        check_consistent_length(y, groups)
        self.classes_, targets = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise ValueError(f"y has only one class, {self.classes_[0]!r}. At least two are needed.")
        if self.multiclass not in ("ova", "ovo"):
            raise ValueError(f"multiclass is {self.multiclass!r}. Choose from: ova, ovo.")
        rows = np.arange(len(targets))
        members = rows if groups is None else np.unique(groups, return_inverse=True)[1]
        seed = check_random_state(self.random_state).randint(2**31)
        comparison = SelfComparison.of(self._split(matrix), members, seed, effective_n_jobs(self.n_jobs), self.rank)
        costs = 1 - np.eye(len(self.classes_))
        data = TrainingSet(comparison, rows, targets, members, costs, self.multiclass == "ovo", seed)
        self.head_ = Learner(data, self._families()).head(list(comparison.features), self.fusion)
        self.references_ = comparison.references
        self.weights_ = dict(self.head_.fusion.shares)
        return self

    def predict_proba(self, X: ArrayLike) -> Probabilities:
        check_is_fitted(self)
        features = self._split(validate_data(self, X, dtype=FLOATS, reset=False))
        return self.head_.probabilities(Comparison(features, self.references_, effective_n_jobs(self.n_jobs)))

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        likeliest = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[likeliest])

    def _columns(self) -> Mapping[str, slice | Sequence[int]]:
        return self.cues or {"all": slice(None)}

    def _families(self) -> dict[str, Family]:
        chosen = dict.fromkeys(self._columns(), self.kernels) if isinstance(self.kernels, str) else self.kernels
        for cue in self._columns():
            if chosen.get(cue) not in MEASURES:
                raise ValueError(f"The kernel of {cue!r} is {chosen.get(cue)!r}. Choose from: {', '.join(MEASURES)}.")
        return dict(chosen)

    def _split(self, matrix: Matrix) -> dict[str, Matrix]:
        features = {cue: np.array(matrix[:, columns], order="C") for cue, columns in self._columns().items()}
        for cue, values in features.items():
            if self._families()[cue] == "chi2":
                check_non_negative(values, f"the chi2 kernel of {cue!r}")
        return features


class MultiCueKernel(_FusionClassifier):
    """SVMs on a weighted sum of the cues' kernels (Tommasi et al. 2007)."""

    fusion = "mck"


class DiscriminativeAccumulation(_FusionClassifier):
    """A weighted sum of the margins of each cue's own SVMs (Tommasi et al. 2007)."""

    fusion = "das"


class Stacking(_FusionClassifier):
    """A second SVM on the unit-length margins of each cue's own SVMs (Rafkind et al. 2006)."""

    fusion = "stack"
