"""multicue beside its peers, on the same input and cores. Prints rows of: work, peer, multicue, ratio.

pip install -e ".[dev,peers]"
VLFEAT=path/to/libvl.so python benchmarks/speed.py [PART...]

VLFeat comes from conda-forge's package `vlfeat`. Keep the machine otherwise idle.
"""

import ctypes
import os
import sys
import timeit
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np
import peer_tommasi
from ablations import features
from measuring import MULTICUE, cold_cache, data, main, print_row, read_rows, watch
from sklearn.metrics.pairwise import chi2_kernel

from multicue.cues.dense_sift import dense_sift
from multicue.kernels import Kernel, chi2_distances

HERE = Path(__file__).parent
WORDS = peer_tommasi.WORDS
FLAT_WINDOW, FRAMES = 13, 16
"""Places of two integers in VLFeat's filter, whose accessors are inline and so not in the library."""


def report(work: str, peer: float, ours: float) -> None:
    print_row(work, f"{peer:.4g} s", f"{ours:.4g} s", f"{peer / ours:.1f}×")


def best(work: Callable[[], object], repeat: int) -> float:
    return min(timeit.repeat(work, number=1, repeat=repeat))


def figures() -> None:
    with cold_cache() as folder:
        ours = watch(*MULTICUE, "label", data("figures", "labels.csv"), "-o", folder / "out.jsonl")
    peer = watch(sys.executable, HERE / "peer_embedding.py", data("figures", "images"))
    report("`label` on figures, against transformers", peer.seconds, ours.seconds)


def one_image() -> None:
    images = sorted(data("figures", "images").iterdir())[:3]
    with cold_cache():
        ours = min(watch(*MULTICUE, "label", image).seconds for image in images)
    peer = min(watch(sys.executable, HERE / "peer_embedding.py", image).seconds for image in images)
    report("`label` on one image, against transformers", peer, ours)


def chi2() -> None:
    """On real histograms, since the share of zeros matters to scikit-learn. It has one thread, so ours gets one."""
    rows = read_rows(data("radiology", "labels.csv")) + read_rows(data("xray", "labels.csv"))
    histograms = features(WORDS, rows[:4000])
    ours = best(lambda: Kernel("chi2")(chi2_distances(histograms, histograms)), 3)
    report("χ² Gram matrix, 4,000 × 2,000, against scikit-learn", best(lambda: chi2_kernel(histograms), 1), ours)


def sift() -> None:
    grey = peer_tommasi.read(str(min(data("xray", "images").iterdir())))
    ours = best(lambda: dense_sift(grey, WORDS.cell), 50)
    cv2.setNumThreads(1)
    report(
        f"Dense SIFT, {len(peer_tommasi.KEYPOINTS):,} descriptors, against OpenCV",
        best(lambda: peer_tommasi.sift(grey), 10),
        ours,
    )
    vlfeat = ctypes.CDLL(os.environ["VLFEAT"])
    vlfeat.vl_dsift_new_basic.restype = ctypes.POINTER(ctypes.c_int)
    sifter = vlfeat.vl_dsift_new_basic(WORDS.side, WORDS.side, WORDS.cell, WORDS.cell)
    sifter[FLAT_WINDOW] = 1
    levels = grey.astype(np.float32)
    peer = best(lambda: vlfeat.vl_dsift_process(sifter, levels.ctypes), 20)
    report(f"Dense SIFT, {sifter[FRAMES]:,} descriptors, against VLFeat's flat window", peer, ours)


def tommasi() -> None:
    """The best of three each, taken in turn, since a shared machine's speed drifts."""
    table, ours, peer = data("xray", "labels.csv"), [], []
    with cold_cache() as folder:
        for _ in range(3):
            ours.append(watch(*MULTICUE, "train", table, "--recipe", "tommasi2007", "-o", folder / "model").seconds)
            peer.append(watch(sys.executable, HERE / "peer_tommasi.py", table).seconds)
    report("`train --recipe tommasi2007` on xray, against OpenCV and scikit-learn", min(peer), min(ours))


if __name__ == "__main__":
    main(__doc__, [figures, one_image, chi2, sift, tommasi])
