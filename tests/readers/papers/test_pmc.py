"""PMC ids, against a bucket on the loopback interface."""

import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from paper_files import BLUE, GREEN, colour_of, fig, jats, picture_bytes, simple_pdf

from multicue.errors import ReadError
from multicue.readers.papers import limits, load_paper, pmc, reopen_figure

LISTING = "/?list-type=2&prefix=PMC123.&delimiter=/"
IMAGE, METADATA = "/PMC123.10/f1.jpg", "/metadata/PMC123.10.json"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        """Answer with the path's next mishap, or else its object: bytes, a status, or None for silence."""
        self.server.requests.append(self.path)
        mishaps = self.server.mishaps.get(self.path)
        answer = mishaps.pop(0) if mishaps else self.server.objects.get(self.path, 404)
        if answer is None:
            self.server.closing.wait()
            return
        status, body = (answer, b"") if isinstance(answer, int) else (200, answer)
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def bucket(tmp_path, monkeypatch):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    files = {
        "PMC123.10.xml": jats(fig() + fig("Figure 2", href="f2")),
        "PMC123.10.pdf": simple_pdf(tmp_path / "a.pdf", ["Red.", "Green."]).read_bytes(),
        "f1.jpg": picture_bytes(BLUE, format="JPEG"),
        "movie.mp4": b"frames",
    }
    xml, pdf, *media = (
        f"s3://pmc-oa-opendata/PMC123.10/{name}?md5={hashlib.md5(data).hexdigest()}" for name, data in files.items()
    )
    server.metadata = {"xml_url": xml, "pdf_url": pdf, "media_urls": media, "is_retracted": False}
    server.objects = {f"/PMC123.10/{name}": data for name, data in files.items()}
    server.objects[METADATA] = json.dumps(server.metadata).encode()
    server.objects[LISTING] = b"<R><Prefix>PMC123.10/</Prefix><Prefix>PMC123.9/</Prefix></R>"
    server.requests, server.mishaps, server.closing = [], {}, threading.Event()
    monkeypatch.setenv("MULTICUE_PMC_URL", f"http://127.0.0.1:{server.server_port}")
    monkeypatch.setenv("MULTICUE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(pmc, "PAUSE_SECONDS", (0, 0, 0))
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield server
    server.closing.set()
    server.shutdown()
    server.server_close()


def load():
    return load_paper("PMC123", "PMC123", 100)


def test_the_newest_version_is_fetched_once(bucket, tmp_path):
    samples = load()
    assert [colour_of(sample.image) for sample in samples] == [BLUE, GREEN]
    record = samples[0].record
    assert (record.id, record.article, record.retracted) == ("PMC123#figure-1", "PMC123", False)
    assert Path(record.source).is_relative_to(tmp_path / "cache" / "papers")
    assert not any("movie" in path for path in bucket.requests)
    bucket.requests.clear()
    assert [sample.record for sample in load()] == [sample.record for sample in samples]
    assert reopen_figure(record, 100) == samples[0].image
    assert bucket.requests == []


def test_a_later_retraction_is_seen_without_fetching_the_files_again(bucket, monkeypatch):
    load()
    bucket.requests.clear()
    bucket.objects[METADATA] = json.dumps({**bucket.metadata, "is_retracted": True}).encode()
    monkeypatch.setattr(pmc, "FRESH_SECONDS", -1)
    assert [sample.record.retracted for sample in load()] == [True, True]
    assert bucket.requests == [LISTING, METADATA]


def test_without_a_pdf(bucket):
    bucket.objects[METADATA] = json.dumps({**bucket.metadata, "pdf_url": None}).encode()
    assert [sample.image is not None for sample in load()] == [True, False]


@pytest.mark.parametrize("mishap", [503, b"damaged", None])
def test_a_failed_download_is_tried_again(bucket, monkeypatch, mishap):
    monkeypatch.setattr(pmc, "TIMEOUT_SECONDS", 0.5)
    bucket.mishaps[IMAGE] = [mishap]
    assert colour_of(load()[0].image) == BLUE


def test_a_wrong_checksum_is_never_cached(bucket):
    bucket.mishaps[IMAGE] = [b"damaged"] * 3
    with pytest.raises(ReadError, match="checksum is wrong"):
        load()
    assert colour_of(load()[0].image) == BLUE


@pytest.mark.parametrize(("path", "answer"), [(LISTING, b"<R/>"), (METADATA, 403), (METADATA, 404)])
def test_an_absent_article(bucket, path, answer):
    bucket.objects[path] = answer
    with pytest.raises(ReadError, match="PMC123 is not in PubMed Central's open collection"):
        load()
    assert bucket.requests.count(path) == 1


def test_a_description_that_is_not_json(bucket):
    bucket.objects[METADATA] = b"<html>Sign in</html>"
    with pytest.raises(ReadError, match="not a JSON object"):
        load()


def test_download_limit(bucket, monkeypatch):
    monkeypatch.setattr(limits, "DOWNLOAD_BYTES", 1000)
    with pytest.raises(ReadError, match="larger than the limit"):
        load()
