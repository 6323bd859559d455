"""What every cue must do."""

import pickle

import numpy as np
import pytest
from drawings import CAPTIONS, KINDS, draw
from numpy.testing import assert_array_equal
from PIL import Image

from multicue.cues import CUES, Kinds, make_cue
from multicue.cues.kinds.learning import Lesson, learn_kinds
from multicue.errors import UsageError
from multicue.execution import Workers
from multicue.records import Record, Sample


def sample(image, caption="Bar chart"):
    return Sample(Record("id", "source", caption=caption), image, image.size)


@pytest.fixture(scope="module", params=CUES)
def cue(request):
    cue, cases = CUES[request.param](), [(kind, seed) for kind in KINDS for seed in range(2)]
    cue.prepare()
    extracts = [cue.extract(sample(draw(kind, seed), CAPTIONS[kind])) for kind, seed in cases]
    if not isinstance(cue, Kinds):
        return cue.fit(extracts, 0)
    with Workers(1) as workers:
        return learn_kinds([Lesson(x, [k], k, n) for x, (k, n) in zip(extracts, cases, strict=True)], workers, 0)[0]


def describe(cue, image, caption="Bar chart"):
    return cue.describe(cue.extract(sample(image, caption)))


def test_features_are_repeatable_in_a_copy_of_the_cue(cue):
    first = describe(cue, draw("bars", 9))
    describe(cue, draw("rings", 9))
    assert_array_equal(describe(pickle.loads(pickle.dumps(cue)), draw("bars", 9)), first)


def test_different_samples_get_different_features(cue):
    assert not np.allclose(*(describe(cue, draw(kind, 9), CAPTIONS[kind]) for kind in ("bars", "rings")))


@pytest.mark.parametrize(
    "image", [Image.new("L", (1, 1)), Image.new("RGB", (1024, 1), "red"), Image.new("L", (99, 99), 255)]
)
def test_degenerate_samples_get_finite_features_of_the_usual_shape(cue, image):
    vector = describe(cue, image, "?")
    assert (vector.shape, vector.dtype) == (describe(cue, draw("bars", 9)).shape, np.float32)
    assert np.isfinite(vector).all()
    assert cue.kernel != "chi2" or vector.min() >= 0


def test_an_unknown_name_lists_the_cues():
    with pytest.raises(UsageError, match=r"no cue 'dino'.*encoder, sift, caption"):
        make_cue("dino")
