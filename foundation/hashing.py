"""Short hashes. They are stored as keys, so their values must never change. All of them work in FIPS mode."""

from collections.abc import Callable
from hashlib import sha256


def _blake2b(size: int) -> Callable[[bytes], bytes]:
    """These hashes are only names and protect nothing, but in FIPS mode Python's own BLAKE2b is missing or refuses."""
    try:
        from _blake2 import blake2b

        blank = blake2b(digest_size=size, usedforsecurity=False)
    except (ImportError, TypeError, ValueError):
        from Cryptodome.Hash import BLAKE2b

        return lambda data: BLAKE2b.new(data=data, digest_bytes=size).digest()

    def digest(data: bytes) -> bytes:
        state = blank.copy()
        state.update(data)
        return state.digest()

    return digest


_eight_bytes, _seven_bytes = _blake2b(8), _blake2b(7)


def short_hash(*parts: str) -> str:
    """A short, stable key for text of any length."""
    return _eight_bytes("\0".join(parts).encode("utf-8", "surrogatepass")).hex()


def identity_hash(text: str) -> int:
    """A number of 56 bits, which fits an SQLite integer, by which a repeated alert is recognised."""
    return int.from_bytes(_seven_bytes(text.encode("utf-8", "surrogatepass")), "big")


def keyed_hash(key: bytes, text: str) -> int:
    """An unsigned number of 64 bits. Without the key, nobody can test a guess of the text against it."""
    # Only a quarter of the digest is kept, so it cannot be extended, and the second pass of an HMAC would add nothing.
    return int.from_bytes(sha256(key + text.encode("utf-8", "surrogatepass")).digest()[:8], "big")
