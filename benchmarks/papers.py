"""How well figures are found in PDFs alone, measured against the publishers' XML.

MULTICUE_DATA=... python benchmarks/papers.py [--sheets FOLDER]
"""

import argparse
import csv
import os
import time
from collections import Counter
from difflib import SequenceMatcher
from pathlib import Path
from statistics import mean, median

from PIL import Image, ImageDraw

from multicue.readers.papers import jats, load_paper

ALIKE = 0.9
SIDE = 1024
CELL, COLUMNS, ROWS = 320, 6, 5


def likeness(one, other):
    """Of two captions, apart from case and spaces."""
    one, other = ("".join((caption or "").lower().split()) for caption in (one, other))
    return SequenceMatcher(None, one, other, autojunk=False).ratio()


def count_matches(name, truth, samples):
    """Pair each true caption with at most one record, and print what is left of both."""
    left = [sample.record for sample in samples]
    for item in truth:
        best = max(left, key=lambda record: likeness(item.caption, record.caption), default=None)
        if best and likeness(item.caption, best.caption) >= ALIKE:
            left.remove(best)
        else:
            print(f"  missed {name} {item.label}: {(item.caption or '')[:80]}")
    for record in left:
        print(f"  extra  {record.id}: {(record.caption or '')[:80]}")
    return Counter(true=len(truth), found=len(samples), right=len(samples) - len(left))


def write_sheets(samples, folder, kind):
    folder.mkdir(parents=True, exist_ok=True)
    for start in range(0, len(samples), COLUMNS * ROWS):
        sheet = Image.new("RGB", (COLUMNS * CELL, ROWS * CELL), "steelblue")
        for place, sample in enumerate(samples[start : start + COLUMNS * ROWS]):
            left, top = place % COLUMNS * CELL, place // COLUMNS * CELL
            sample.image.thumbnail((CELL - 10, CELL - 22))
            sheet.paste(sample.image, (left + 5, top + 17))
            ImageDraw.Draw(sheet).text((left + 5, top), sample.record.id, font_size=14)
        sheet.save(folder / f"{kind}-{start // (COLUMNS * ROWS) + 1}.png")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sheets", type=Path, help="write contact sheets of the crops into this folder")
    sheets = parser.parse_args().sheets
    folder = Path(os.environ["MULTICUE_DATA"], "articles")
    with (folder / "articles.csv").open(encoding="utf-8") as table:
        articles = list(csv.DictReader(table))
    counts = {kind: Counter() for kind in ("figures", "tables", "doi", "licence")}
    crops, seconds = {"figures": [], "tables": []}, []
    for article in articles:
        name = article["id"]
        start = time.process_time()
        samples = load_paper(str(folder / name / f"{name}.pdf"), name, SIDE)
        seconds.append(time.process_time() - start)
        truth = list(jats.floats(jats.parse(folder / name / f"{name}.xml")[0]))
        for kind, table in (("figures", False), ("tables", True)):
            found = [sample for sample in samples if sample.image and bool(sample.record.guess) == table]
            counts[kind] += count_matches(name, [item for item in truth if item.table == table], found)
            crops[kind] += found if sheets else []
        for record in (sample.record for sample in samples if sample.record.status != "ok"):
            print(f"  {record.status} {record.id}: {record.message}")
        for field in ("doi", "licence"):
            value = getattr(samples[0].record, field)
            verdict = "absent" if not value else "right" if value.lower() == article[field].lower() else "wrong"
            counts[field][verdict] += 1
            if verdict != "right":
                print(f"  {field} of {name}: {value}, not {article[field]}")
    for kind, samples in crops.items():
        true, found, right = (counts[kind][key] for key in ("true", "found", "right"))
        print(
            f"{kind}: recall {right / true:.3f} ({right}/{true}),",
            f"precision {right / found:.3f} ({right}/{found})",
        )
        if sheets:
            write_sheets(samples, sheets, kind)
    for field in ("doi", "licence"):
        print(f"{field}: {dict(counts[field])}")
    print(f"CPU seconds a paper, with crops: median {median(seconds):.2f}, mean {mean(seconds):.2f}")


if __name__ == "__main__":
    main()
