"""What the page can ask for. An image is named by its position in the collection, never by a path."""

import json
from dataclasses import asdict
from importlib.resources import files
from pathlib import PurePath
from typing import Annotated, Literal

import fastapi
from fastapi import Depends, FastAPI, Request, Response

from multicue.errors import MulticueError, UsageError
from multicue.review import views
from multicue.review.gallery import Query
from multicue.review.pictures import LARGE, THUMBNAIL, Pictures
from multicue.review.session import Change, Session

MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
"""The system's own table is often wrong on Windows, and a browser then refuses the scripts."""

Asked = Annotated[Query, Depends()]


def make_app(session: Session, pictures: Pictures) -> FastAPI:
    app = FastAPI(openapi_url=None)
    assets = {asset.name: asset for asset in (files(__package__) / "assets").iterdir()}

    @app.exception_handler(MulticueError)
    def refuse(request: Request, error: MulticueError) -> Response:
        return _json({"detail": str(error)}, 400)

    @app.get("/api/status")
    def status() -> Response:
        return _json(views.status(session))

    @app.get("/api/search")
    def search(query: Asked) -> Response:
        found = session.find(query)
        return _json({"numbers": found.numbers, "classes": [asdict(count) for count in found.classes]})

    @app.get("/api/cards")
    def cards(query: Asked, n: Annotated[list[int], fastapi.Query()]) -> Response:
        return _json(views.cards(session, query, n))

    @app.get("/api/records/{number}")
    def detail(query: Asked, number: int) -> Response:
        values = views.detail(session, query, number)
        picture = pictures.get(number, LARGE)
        return _json(values | {"size": picture and picture.size})

    @app.post("/api/decisions")
    def decide(change: Change) -> Response:
        return _json(asdict(session.decide(change)))

    @app.post("/api/undo")
    def undo() -> Response:
        return _json(asdict(session.undo()))

    @app.post("/api/train")
    def train() -> Response:
        session.train()
        return _json(views.status(session))

    @app.get("/api/interval")
    def interval(right: int, judged: int) -> Response:
        from multicue.evaluation.metrics import wilson_interval

        if not 0 <= right <= judged > 0:
            raise UsageError(f"{right} of {judged} cannot be right.")
        return _json(wilson_interval(right / judged, judged))

    @app.get("/images/{number}/{size}")
    def image(number: int, size: Literal["small", "large"]) -> Response:
        session.record(number)
        picture = pictures.get(number, LARGE if size == "large" else THUMBNAIL)
        return Response(picture.jpeg, media_type="image/jpeg") if picture else Response(status_code=204)

    @app.get("/")
    @app.get("/assets/{name}")
    def asset(name: str = "index.html") -> Response:
        if name not in assets:
            return Response(status_code=404)
        return Response(assets[name].read_bytes(), media_type=MEDIA_TYPES.get(PurePath(name).suffix))

    return app


def _json(values: object, status: int = 200) -> Response:
    """In ASCII, since a file's name may hold bytes that are not text."""
    return Response(json.dumps(values), status, media_type="application/json")
