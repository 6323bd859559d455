"""Each cue's numbers, against slow code, another library, or a shape drawn for the test."""

from itertools import product

import numpy as np
import pytest
from drawings import draw
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image, ImageDraw
from scipy.spatial.distance import cdist
from sklearn.feature_extraction.text import TfidfVectorizer

from multicue.cues import CUES
from multicue.cues.dense_sift import dense_sift
from multicue.cues.image_statistics import summarise
from multicue.cues.kinds import network
from multicue.cues.kinds.mosaics import compose
from multicue.cues.kinds.patches import Patches, overlaps
from multicue.cues.nearest_words import nearest_words
from multicue.cues.visual_words import spatial_histogram
from multicue.records import Record, Sample


def extract(name, image=None, caption=None):
    return CUES[name]().extract(Sample(Record("", "", caption=caption), image))


def slow_descriptor(grey, top, left, cell):
    padded, histogram = np.pad(grey.astype(float), 1, mode="edge"), np.zeros((4, 4, 8))
    for row, column in product(range(4 * cell), repeat=2):
        y, x = top + row + 1, left + column + 1
        across, down = (padded[y, x + 1] - padded[y, x - 1]) / 2, (padded[y + 1, x] - padded[y - 1, x]) / 2
        below, share = divmod(np.arctan2(down, across) * 4 / np.pi, 1)
        for direction, weight in ((below, 1 - share), (below + 1, share)):
            histogram[row // cell, column // cell, int(direction) % 8] += weight * np.hypot(across, down)
    clipped = np.minimum(histogram.ravel() / np.linalg.norm(histogram), 0.2)
    return clipped / np.linalg.norm(clipped)


@pytest.mark.parametrize("cell", [3, 4])
def test_dense_sift_matches_the_slow_formula(cell):
    grey = np.random.default_rng(0).integers(0, 256, (26, 31), np.uint8)
    fast = dense_sift(grey, cell)
    assert fast.shape == (26 // cell - 3, 31 // cell - 3, 128)
    for row, column in np.ndindex(fast.shape[:2]):
        assert_allclose(fast[row, column], slow_descriptor(grey, row * cell, column * cell, cell), atol=2e-3)


def test_a_flat_region_has_the_zero_descriptor():
    assert not dense_sift(np.full((16, 16), 90, np.uint8), 4).any()


@pytest.mark.parametrize("size", [1, 9, 500])
def test_words_are_as_near_as_the_nearest(size):
    random = np.random.default_rng(0)
    descriptors = dense_sift(random.integers(256, size=(160, 160), dtype=np.uint8), 4)
    rows = descriptors.reshape(-1, 128)
    vocabulary = rows[random.integers(len(rows), size=(size, 3))].mean(axis=1)
    distances = cdist(rows, vocabulary)
    chosen = nearest_words(descriptors, vocabulary).ravel()
    assert_allclose(distances[np.arange(len(rows)), chosen], distances.min(axis=1), atol=1e-6)


def test_words_that_bytes_cannot_tell_apart_are_told_apart():
    descriptor = np.full((1, 1, 128), 0.09, np.float32)
    vocabulary = np.array([[0.0895] * 128, [0.0903] * 128, [0.3] * 128, [0.0] * 128], np.float32)
    assert nearest_words(descriptor, vocabulary).item() == 1


def test_words_are_counted_by_subimage():
    assert_allclose(8 * spatial_histogram(np.array([[0, 0, 1, 1], [0, 1, 1, 1]]), 2, 2), [2, 0, 0, 2, 1, 1, 0, 2])


def test_the_2007_cues_have_the_papers_sizes():
    assert dense_sift(extract("sift2007", draw("bars", 0)), 4).shape[:2] == (2 * 39, 2 * 39)
    pixels = extract("pixels", draw("bars", 0))
    assert (pixels.shape, pixels.sum()) == ((1024,), pytest.approx(1))


def test_captions_match_scikit_learns_tf_idf():
    captions = ["Western blot of cell lysates, cell by cell.", "WESTERN BLOT and bars", "Bars of cell counts"]
    extracts = [extract("caption", caption=caption) for caption in captions]
    cue = CUES["caption"]().fit(extracts, 0)
    reference = TfidfVectorizer(ngram_range=(1, 2), min_df=2, sublinear_tf=True)
    assert_allclose([cue.describe(x) for x in extracts], reference.fit_transform(captions).toarray(), atol=1e-6)
    assert "western blot" in cue.terms
    assert "lysates" not in cue.terms


def test_a_histograms_statistics_count_empty_bins_as_one():
    assert_allclose(summarise(np.array([2, 0, 1])), [1.5, 0.375, 0.171875, 0.03515625])


def test_edge_cues_on_drawn_shapes():
    image = Image.new("L", (200, 100), 255)
    for left, level in ((10, 0), (50, 0), (90, 120), (150, 225)):  # The last is too faint to be an edge.
        ImageDraw.Draw(image).rectangle([left, 10, left + 20, 30], fill=level)
    assert np.expm1(extract("edge-regions", image)) == pytest.approx(3)
    assert extract("edge-axes", image)[[1, 5]] == pytest.approx([0.35, 0.28], abs=0.05)
    stripes = Image.fromarray(np.tile(np.repeat([0, 255], 4).astype(np.uint8), (200, 25)))
    assert extract("edge-directions", stripes)[1] == pytest.approx(0, abs=0.01)
    assert extract("edge-directions", stripes.rotate(90))[1] == pytest.approx(0.5, abs=0.01)
    assert extract("intensity", stripes)[1:3] == pytest.approx([0.5, 0.25], abs=0.01)


def test_the_networks_gradients_match_finite_differences():
    random = np.random.default_rng(0)
    tokens, ink, allowed = (
        random.normal(size=(256, 5)),
        random.random(256) < 0.7,
        np.tile([True, False, True], (256, 1)),
    )
    weights = [random.normal(size=shape) for shape in ((5, 4), 4, (4, 3), 3)]

    def loss():
        trial = network.Network(*weights)
        chances = trial.chances(trial.hidden(tokens))[ink][:, [0, 2]]
        witnesses = np.sort(chances, axis=0)[-network.WITNESSES :].mean(axis=0)
        fit = np.log(chances.sum(axis=1) + network.TOLERANCE).mean()
        return -fit - network.WITNESS_WEIGHT * np.log(witnesses + network.TOLERANCE).sum()

    gradients = network.loss_gradients(
        network.Network(*weights), tokens, [network.Example(Patches(tokens, ink), allowed)]
    )
    for weight, gradient in zip(weights, gradients, strict=True):
        before = loss()
        weight.flat[1] += 1e-6
        assert (loss() - before) / 1e-6 == pytest.approx(gradient.flat[1], rel=1e-3, abs=1e-6)


@pytest.mark.parametrize("seed", range(5))
def test_a_mosaic_knows_the_kind_of_each_patch(seed):
    squares = [Image.new("RGB", (224, 224), colour) for colour in ("red", "lime", "blue")]
    mosaic, kinds = compose(squares, [0, 1, 2], np.random.default_rng(seed))
    assert_array_equal(np.asarray(mosaic)[7::14, 7::14].argmax(axis=2).ravel(), kinds)


def test_a_box_covers_patches_in_part():
    assert overlaps((0, 0, 15, 20), (160, 320)).reshape(16, 16)[:2, :3].tolist() == [[1, 0.5, 0], [0, 0, 0]]
