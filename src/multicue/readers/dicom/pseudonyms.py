"""Names for patients and series that stay the same from run to run, and tell nothing without the key."""

import hmac
import secrets

from multicue import cache
from multicue.files import replacing

KEY_BYTES = 32
PSEUDONYM_BYTES = 8
"""Among ten million series, two collide with a chance of three in a million."""


def secret_key() -> bytes:
    """This user's key, made on first use. A plain hash of a short patient id could be reversed by trial."""
    path = cache.folder("keys") / "pseudonyms"
    if not path.exists():
        with replacing(path, private=True) as draft:
            draft.write_bytes(secrets.token_bytes(KEY_BYTES))
    return path.read_bytes()


def pseudonym(key: bytes, kind: str, identifier: str) -> str | None:
    """Such as `series-1f0c…`, or None for an empty identifier."""
    if not identifier:
        return None
    digest = hmac.digest(key, f"{kind}:{identifier}".encode(errors="replace"), "sha256")
    return f"{kind}-{digest[:PSEUDONYM_BYTES].hex()}"
