"""What runs inside a worker process: take a task, then run it on one batch after another."""

import faulthandler
import logging
import os
import pickle
import traceback
from collections.abc import Callable
from contextlib import suppress
from typing import IO, Any

import cloudpickle  # type: ignore[import-untyped, unused-ignore]

dumps: Callable[[object], bytes] = cloudpickle.dumps
"""Unlike `pickle`, it can send what a notebook or script defines."""


def send(pipe: IO[bytes], kind: str, value: object) -> None:
    # Pickled whole before the first byte is written, so that a failure leaves the pipe usable.
    pipe.write(dumps((kind, value)))
    pipe.flush()


def serve() -> None:
    """Answer the requests on standard input until it closes."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # Decoders print, and what they print may quote a patient's header. Only multicue's own log gets out.
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1, 2):
        os.dup2(nowhere, stream)
    log = logging.getLogger("multicue")
    log.addHandler(_Forward(replies))
    log.setLevel(logging.INFO)

    task: Callable[[Any], Any] = list
    while requests.peek(1):
        kind, (payload, folder, seconds) = pickle.load(requests)
        # This watchdog needs no GIL, so it also ends a decoder that hangs while holding it.
        faulthandler.dump_traceback_later(seconds, exit=True, file=nowhere)
        try:
            if kind == "task":
                with suppress(OSError):  # A cluster's node may lack the folder; absolute paths still work.
                    os.chdir(folder)
                task, results = pickle.loads(payload), None
            else:
                results = task(pickle.loads(payload))
            faulthandler.cancel_dump_traceback_later()
            send(replies, "done", results)
        except Exception as error:
            faulthandler.cancel_dump_traceback_later()
            send(replies, "raised", _portable(error))


def _portable(error: Exception) -> Exception:
    """The error with its traceback as a note, or a stand-in if it would not survive pickling."""
    trace = "In a worker process:\n" + "".join(traceback.format_exception(error))
    try:
        pickle.loads(dumps(error))
    except Exception:
        error = RuntimeError(repr(error))
    error.add_note(trace)
    return error


class _Forward(logging.Handler):
    def __init__(self, replies: IO[bytes]) -> None:
        super().__init__()
        self._replies = replies

    def emit(self, record: logging.LogRecord) -> None:
        send(self._replies, "log", (record.name, record.levelno, record.getMessage()))
