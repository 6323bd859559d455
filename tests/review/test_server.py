import io
import socket
import webbrowser
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from queue import SimpleQueue
from urllib.parse import urlsplit
from urllib.request import url2pathname

import numpy as np
import pytest
from dicom_files import write_radiograph
from drawings import draw
from fastapi.testclient import TestClient
from PIL import Image

from multicue.errors import UsageError
from multicue.execution import Workers
from multicue.records import Panel, Record
from multicue.results import write_records
from multicue.review.guard import Guard
from multicue.review.pictures import Pictures
from multicue.review.routes import make_app
from multicue.review.server import Server, open_privately
from multicue.review.session import Session

HERE = "http://127.0.0.1:8000"
GREYS = np.asarray(draw("bars", 0).convert("L"))


@pytest.fixture(scope="module")
def session(tmp_path_factory):
    folder = tmp_path_factory.mktemp("served")
    draw("bars", 0, (3000, 1500)).save(folder / "large.png")
    large = Record("large", str(folder / "large.png"), guess="bars", panels=[Panel((0, 0, 1500, 1500))])
    scan = Record("scan", str(write_radiograph(folder / "scan", GREYS, "monochrome1")), guess="bars")
    write_records([large, scan, replace(scan, id="gone\udcff", source=str(folder / "gone"))], folder / "results.jsonl")
    return Session(folder / "results.jsonl", Workers(1))


@pytest.fixture(scope="module")
def client(session):
    with closing(Pictures(session.records, 1)) as pictures:
        yield TestClient(Guard(make_app(session, pictures), "token"), base_url=HERE)


@pytest.mark.parametrize("path", ["/", "/api/status", "/images/0/small", "/toke/", "/token2/api/status", "/tökén/"])
def test_nothing_is_served_without_the_token(client, path):
    assert client.get(path).status_code == 403


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "other.example"},
        {"Host": "localhost.other.example:8000"},
        {"Origin": "http://other.example"},
        {"Origin": "http://127.0.0.1:8001"},
        {"Origin": "null"},
    ],
)
def test_other_hosts_and_origins_decide_nothing(client, session, headers):
    answer = client.post("/token/api/decisions", json={"axis": "label", "labels": {0: "x"}}, headers=headers)
    assert answer.status_code == 403
    assert not session.decided


def test_the_page_comes_through_a_tunnel_with_its_policy(client):
    answer = client.get("/token/", headers={"Host": "localhost:9000", "Origin": "http://localhost:9000"})
    assert "<title>multicue review</title>" in answer.text
    assert answer.headers["Content-Security-Policy"].startswith("default-src 'none'; script-src 'self';")
    assert answer.headers["Cache-Control"] == "no-store"


@pytest.mark.parametrize("path", ["images/3/small", "images/-1/small", "images/scan/small", "assets/..%2Fguard.py"])
def test_only_records_and_assets_are_served(client, path):
    assert client.get(f"/token/{path}").status_code in (400, 404, 422)


def test_dicom_shows_as_the_model_saw_it(client):
    shown = Image.open(io.BytesIO(client.get("/token/images/1/small").content))
    assert np.abs(np.asarray(shown.convert("L"), float) - GREYS).mean() < 2


def test_a_large_image_is_reduced_but_its_boxes_keep_their_scale(client):
    assert Image.open(io.BytesIO(client.get("/token/images/0/large").content)).size == (1400, 700)
    assert client.get("/token/api/records/0").json()["size"] == [3000, 1500]


def test_a_missing_file_with_an_odd_name_still_has_its_card(client):
    assert client.get("/token/images/2/small").status_code == 204
    assert client.get("/token/api/cards?n=2").json()[0]["id"] == "gone\udcff"


def test_the_interval_is_wilsons(client):
    assert client.get("/token/api/interval?right=27&judged=30").json() == pytest.approx([0.7438, 0.9654], abs=1e-4)
    assert client.get("/token/api/interval?right=0&judged=0").status_code == 400


def test_a_port_in_use_is_a_clear_error(session):
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(UsageError, match="leave out --port"):
        Server(session, taken.getsockname()[1])


def test_the_browser_is_never_given_the_token(tmp_path, monkeypatch):
    opened = SimpleQueue()
    monkeypatch.setattr(webbrowser, "open", opened.put)
    open_privately(f"{HERE}/s3cr3t/", tmp_path)
    argument = opened.get(timeout=30)
    assert "s3cr3t" not in argument
    assert f"url={HERE}/s3cr3t/" in Path(url2pathname(urlsplit(argument).path)).read_text(encoding="utf-8")
