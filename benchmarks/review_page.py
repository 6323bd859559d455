"""How long the review page takes with 50,000 records, as a browser sees it, while their images are described.

    python benchmarks/review_page.py

It needs Chromium on the PATH. The records are the example figures' under new ids, with long captions.
"""

import random
import sys
import time
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import multicue
from multicue.results import write_records

ROOT = Path(__file__).parents[1]
sys.path.insert(0, str(ROOT / "tests"))
from review_browser import chromium, reviewing  # noqa: E402

RECORDS = 50_000
CAPTION_WORDS = 120
FIRST_THUMBNAILS = "[...document.querySelectorAll('.card img')].slice(0, 15).filter(i => i.naturalWidth).length == 15"


def many_records():
    examples = multicue.load("figures", jobs=1).label(ROOT / "examples" / "figures.csv")
    words = [word for record in examples for word in record.caption.split()]
    chance = random.Random(0)
    for n in range(RECORDS):
        caption = " ".join([*chance.choices(words, k=CAPTION_WORDS), f"protein{n % 100}."])
        record = chance.choice(examples)
        yield replace(record, id=f"figure-{n}", caption=caption, confidence=chance.random(), suspect=n % 20 == 0)


def timed(name, *steps):
    start = time.perf_counter()
    for step in steps:
        step()
    print(f"{name:44}{time.perf_counter() - start:6.2f} s", flush=True)


def measure(page, address):
    def until(selector):
        # Checked at each frame. A locator would look only every half second.
        return lambda: page.wait_for_function("selector => !!document.querySelector(selector)", arg=selector)

    listed = until(".card:not(.old)")

    def filtered(name, action):
        page.evaluate("document.querySelectorAll('.card').forEach(card => card.classList.add('old'))")
        timed(name, action, listed)

    timed("First screen", lambda: page.goto(address, wait_until="commit"), listed)
    timed("  and then its thumbnails", lambda: page.wait_for_function(f"() => {FIRST_THUMBNAILS}"))
    filtered("Caption search", lambda: page.fill("[name=words]", "protein7"))
    filtered("Caption search, cleared", lambda: page.fill("[name=words]", ""))
    filtered("Confidence", lambda: page.fill("[name=max_confidence]", "0.8"))
    filtered("Kind", lambda: page.select_option("[name=kind]", "chart"))
    filtered("Class", lambda: page.click("#classes .filter:has-text('graph')"))
    filtered("Suspect", lambda: page.check("[name=suspect]"))
    filtered("Order", lambda: page.select_option("[name=order]", "sure"))
    timed("A decision, on disk", lambda: page.keyboard.press("Enter"), until(".card.decided"))


def main():
    with TemporaryDirectory() as folder, chromium() as browser:
        write_records(many_records(), results := Path(folder, "results.jsonl"))
        page = browser.new_page(viewport={"width": 1360, "height": 860})
        start = time.perf_counter()
        with reviewing(results) as address:
            print(f"{'The command, until it prints the address':44}{time.perf_counter() - start:6.2f} s")
            measure(page, address)


if __name__ == "__main__":
    main()
