"""A simulated user labels radiographs in the order of the review queue, and another labels random ones.

    MULTICUE_DATA=... python benchmarks/review_queue.py

Both draw on folds 0 to 2 of data/xray, and are scored on folds 3 and 4, on which nothing is fitted or chosen.
The first starts from the varied batch, and trains again after every `BATCH` labels. Each seed leaves a tenth of
the pool out, or the queue, which has no chance in it, would give five equal runs.
"""

import os
from dataclasses import replace
from pathlib import Path

import numpy as np
from sklearn.metrics import f1_score

from multicue.execution import Workers
from multicue.labeler import Labeler
from multicue.review import retraining
from multicue.review.describing import fit_cues
from multicue.review.descriptions import Descriptions

SEEDS = range(5)
BATCH = 25
QUEUED = (100, 150, 200, 250)
RANDOM = (100, 250, 400)
TEST_FOLDS = ("3", "4")


def described(rows, cues, workers):
    # The patient stands in for the article, by which review groups what is not DICOM.
    descriptions = Descriptions([replace(row.source.record(), article=row.group) for row in rows], cues)
    descriptions.add(np.arange(len(rows)), workers)
    return descriptions


def macro_f1(model, test, truths):
    axis = retraining.predict(test, model, {})["label"]
    return f1_score(truths, np.array(axis.classes)[axis.probabilities.argmax(axis=1)], average="macro")


def simulate(labeler, rows, pool, score, random):
    """The macro-F1 after each number of labels: for the queue, and then for random labels."""

    def trained(numbers):
        decided = {n: rows[n].labels for n in numbers}
        return retraining.train(pool, decided, labeler.recipe, labeler.taxonomy, 1), decided

    queue, labelled, scores = retraining.varied_order(pool), [], []
    while len(labelled) < max(QUEUED):
        labelled += [n for n in queue.tolist() if n not in labelled][:BATCH]
        model, decided = trained(labelled)
        queue = retraining.predict(pool, model, decided)["label"].queue
        if len(labelled) in QUEUED:
            scores.append(score(model))
    drawn = random.permutation(len(rows)).tolist()
    return scores + [score(trained(drawn[:count])[0]) for count in RANDOM]


def main():
    labeler = Labeler()
    table = labeler.read_labels(Path(os.environ["MULTICUE_DATA"], "xray", "labels.csv"))
    held_out = [row for row in table.rows if row.fold in TEST_FOLDS]
    others = [row for row in table.rows if row.fold not in TEST_FOLDS]
    truths = [row.labels["label"] for row in held_out]
    print(
        "Labels  "
        + "".join(f"{name:>12}" for name in [*map("queue {}".format, QUEUED), *map("random {}".format, RANDOM)])
    )
    runs = []
    with Workers(1) as workers:
        cues = fit_cues(labeler.recipe.cues, [row.source.record() for row in others], workers)
        test = described(held_out, cues, workers)
        for seed in SEEDS:
            random = np.random.default_rng(seed)
            rows = [others[n] for n in random.permutation(len(others))[len(others) // 10 :]]
            pool = described(rows, cues, workers)
            runs.append(simulate(labeler, rows, pool, lambda model: macro_f1(model, test, truths), random))
            print(f"Seed {seed}  " + "".join(f"{score:12.3f}" for score in runs[-1]), flush=True)
    print("Mean    " + "".join(f"{score:12.3f}" for score in np.mean(runs, axis=0)))


if __name__ == "__main__":
    main()
