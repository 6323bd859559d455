"""Downloading an article from PubMed Central's public bucket into the cache."""

import hashlib
import io
import json
import os
import re
import time
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple
from urllib.parse import parse_qs, unquote, urlsplit

import httpx

from multicue import cache
from multicue.errors import ReadError
from multicue.files import replacing
from multicue.readers.papers import folders, jats, limits
from multicue.readers.papers.figures import Article
from multicue.readers.papers.licences import creative_commons

BUCKET = "https://pmc-oa-opendata.s3.amazonaws.com"
TIMEOUT_SECONDS = 30.0
"""For connecting, and for each wait on the server."""
PAUSE_SECONDS = (0.0, 0.5, 2.0, 6.0)
"""Before each attempt."""
FRESH_SECONDS = 7 * 24 * 3600
"""After this the bucket is asked again, since an article may have been revised or retracted."""
ABSENT = (403, 404)


class Download(NamedTuple):
    path: Path
    """The XML or, if there is none, the PDF."""
    article: Article


class AbsentError(ReadError):
    """The bucket has no such object."""


def fetch(pmc_id: str) -> Download:
    """The newest version of `PMC123`, or the very version `PMC123.2`, with its images and PDF."""
    root = cache.folder("papers")
    receipt = root / f"{pmc_id}.json"  # Written last, so it stands for a whole download.
    if not receipt.exists() or time.time() - receipt.stat().st_mtime > FRESH_SECONDS:
        address = os.environ.get("MULTICUE_PMC_URL") or BUCKET
        with httpx.Client(base_url=address, timeout=TIMEOUT_SECONDS) as client:
            try:
                facts = _download(client, pmc_id, root)
            except AbsentError as error:
                raise ReadError(
                    f"{pmc_id} is not in PubMed Central's open collection. Check the id, or give the PDF."
                ) from error
        with replacing(receipt) as draft:
            draft.write_text(json.dumps(facts), encoding="utf-8")
    facts = json.loads(receipt.read_text(encoding="utf-8"))
    return Download(root / facts.pop("path"), Article(**facts))


def _download(client: httpx.Client, pmc_id: str, root: Path) -> dict[str, Any]:
    version = pmc_id if "." in pmc_id else _newest(client, pmc_id)
    try:
        metadata = json.loads(_get(client, f"/metadata/{version}.json"))
        xml_url, pdf_url = metadata.get("xml_url"), metadata.get("pdf_url")
    except (ValueError, AttributeError) as error:
        raise ReadError(f"PubMed Central's description of {version} is not a JSON object. Try later.") from error
    if not (xml_url or pdf_url):
        raise AbsentError(version)
    folder = root / version
    paper = _save(client, xml_url or pdf_url, folder / f"{version}.{'xml' if xml_url else 'pdf'}")
    if xml_url:
        pictures = (name for article in jats.parse(paper) for name in jats.pictures(article))
        wanted = {name for picture in pictures for name in folders.versions(picture)}
        extras = {paper.with_suffix(".pdf").name: pdf_url} if pdf_url else {}
        for url in metadata.get("media_urls") or ():
            name = PurePosixPath(unquote(urlsplit(url).path)).name
            if name.lower() in wanted and folders.inside(name):
                extras[name] = url
        for name, url in extras.items():
            with suppress(AbsentError):  # The figure is then cut from the PDF, or labelled from its caption.
                _save(client, url, folder / name)
    code = metadata.get("license_code")
    return {
        "path": paper.relative_to(root).as_posix(),
        "id": version.partition(".")[0],
        "doi": metadata.get("doi"),
        "licence": creative_commons(code or "") or code,
        "retracted": str(metadata.get("is_retracted")).lower() in ("true", "yes"),
    }


def _newest(client: httpx.Client, pmc_id: str) -> str:
    listing = _get(client, f"/?list-type=2&prefix={pmc_id}.&delimiter=/").decode("utf-8", "replace")
    if not (numbers := re.findall(rf">{pmc_id}\.(\d+)/<", listing)):
        raise AbsentError(pmc_id)
    return f"{pmc_id}.{max(map(int, numbers))}"


def _save(client: httpx.Client, url: str, target: Path) -> Path:
    """Fetch `s3://BUCKET/KEY?md5=SUM`, unless `target` has that sum. Only the key is used, never the host."""
    parts = urlsplit(url)
    md5 = parse_qs(parts.query).get("md5", [""])[0].lower()
    if not (target.exists() and _md5(target.read_bytes()) == md5):
        data = _get(client, "/" + parts.path.lstrip("/"), md5)
        with replacing(target) as draft:
            draft.write_bytes(data)
    return target


def _get(client: httpx.Client, key: str, md5: str = "") -> bytes:
    for pause in PAUSE_SECONDS:
        time.sleep(pause)
        try:
            with client.stream("GET", key) as response:
                if response.status_code in ABSENT:
                    raise AbsentError(key)
                if not response.is_success:
                    problem = f"the server answered {response.status_code}"
                    continue
                data = _body(response, key)
        except httpx.RequestError as error:
            problem = str(error) or type(error).__name__
            continue
        if not md5 or _md5(data) == md5:
            return data
        problem = "its checksum is wrong"
    raise ReadError(f"Could not fetch {key} from PubMed Central: {problem}. Check the connection and try again.")


def _body(response: httpx.Response, key: str) -> bytes:
    declared, body = int(response.headers.get("content-length", 0)), io.BytesIO()
    for chunk in response.iter_bytes():
        body.write(chunk)
        if max(declared, body.tell()) > limits.DOWNLOAD_BYTES:
            raise ReadError(f"{key} is larger than the limit of {limits.DOWNLOAD_BYTES // limits.MEGABYTE} MB.")
    return body.getvalue()


def _md5(data: bytes) -> str:
    return hashlib.md5(data, usedforsecurity=False).hexdigest()
