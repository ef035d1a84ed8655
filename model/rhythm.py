"""How rare a kind of alert is on its host and at the site, and how fast alerts are coming."""

import struct
from collections.abc import Iterable
from itertools import starmap
from math import exp, expm1, inf, log1p

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from foundation.history import DAY, HOUR, History

RARITY = ("since on host", "known on host", "day on host", "since on site", "day on site")
BURST = ("seconds on host", "minutes on host", "hour on host")
HOST = ("host since", "host seconds", "host minutes", "host hour", "host novelty", "host recent novelty")
RHYTHM = (*RARITY, *BURST, *HOST)

_SECONDS, _MINUTES = 10.0, 300.0
# Spans saturate at a day and counts at these values, so that months of history look like the days of training.
_MOST_COUNT, _MOST_IN_A_DAY = 5000, 500
_COUNT_SCALE = 255 / log1p(_MOST_COUNT)
# For each of the features that are logarithms: where it saturates, and its byte there.
_SPAN, _COUNT, _DAY_COUNT = (DAY, 224), (_MOST_COUNT, 255), (_MOST_IN_A_DAY, 255)
_LIMITS, _TOPS = np.array([_SPAN, _SPAN, _DAY_COUNT, _SPAN, _DAY_COUNT, *[_COUNT] * 3, _SPAN, *[_COUNT] * 3]).T
_SCALES = np.array([top / log1p(limit) for limit, top in zip(_LIMITS, _TOPS, strict=True)])
_NEVER, _NOVELTY_SCALE = 255, 24
_pack = struct.Struct(f"{len(RHYTHM)}d").pack


class _Signature(Struct, array_like=True, gc=False):
    last: float | None = None
    day: float = 0


class _Pair(Struct, array_like=True, gc=False):
    first: float = 0
    last: float | None = None
    seconds: float = 0
    minutes: float = 0
    hour: float = 0
    day: float = 0


class _Host(Struct, array_like=True, gc=False):
    last: float | None = None
    seconds: float = 0
    minutes: float = 0
    hour: float = 0
    novelty: float = 0
    recent_novelty: float = 0


def count_byte(count: float) -> int:
    return 255 if count >= _MOST_COUNT else int(_COUNT_SCALE * log1p(count))


def count_of(byte: int) -> int:
    """The count behind `count_byte`, roughly."""
    return round(expm1((byte + 0.5) / _COUNT_SCALE))


class Rhythm:
    """Counts decay exponentially and describe the time before the alert."""

    def __init__(self, history: History) -> None:
        self._signatures = history.table("signature", _Signature)
        self._pairs = history.table("signature on host", _Pair)
        self._hosts = history.table("host", _Host)

    def observe(self, alerts: Iterable[tuple[str, str, float]]) -> list[bytes]:
        """For each alert, given as its kind, its host and its time, one byte for each of `RHYTHM`."""
        amounts = np.frombuffer(b"".join(starmap(self._count, alerts)), np.float64)
        return _as_bytes(amounts.reshape(-1, len(RHYTHM)))

    def _count(self, kind: str, host_key: str, now: float) -> bytes:
        """Adds the alert, and returns the spans and counts before it, packed for NumPy."""
        site, pair, host = self._signatures[kind], self._pairs[kind + host_key], self._hosts[host_key]

        since_site = since_pair = since_host = inf
        if site.last is not None and (since_site := now - site.last) > 0:
            site.day *= exp(-since_site / DAY)
        if pair.last is None:
            pair.first = now
        elif (since_pair := now - pair.last) > 0:
            pair.seconds *= exp(-since_pair / _SECONDS)
            pair.minutes *= exp(-since_pair / _MINUTES)
            pair.hour *= exp(-since_pair / HOUR)
            pair.day *= exp(-since_pair / DAY)
        if host.last is not None and (since_host := now - host.last) > 0:
            minutes, hour = exp(-since_host / _MINUTES), exp(-since_host / HOUR)
            host.seconds *= exp(-since_host / _SECONDS)
            host.minutes *= minutes
            host.hour *= hour
            host.recent_novelty *= minutes
            host.novelty *= hour

        before = _pack(
            since_pair, now - pair.first, pair.day, since_site, site.day,
            pair.seconds, pair.minutes, pair.hour,
            since_host, host.seconds, host.minutes, host.hour, host.novelty, host.recent_novelty,
        )  # fmt: skip

        novelty = 1 / (1 + pair.day) ** 2
        site.last = pair.last = host.last = now
        site.day += 1
        pair.seconds += 1
        pair.minutes += 1
        pair.hour += 1
        pair.day += 1
        host.seconds += 1
        host.minutes += 1
        host.hour += 1
        host.novelty += novelty
        host.recent_novelty += novelty
        return before


def _as_bytes(amounts: NDArray[np.float64]) -> list[bytes]:
    """An endless span is the time since what has never come."""
    sizes, novelties = amounts[:, : len(_LIMITS)], amounts[:, len(_LIMITS) :]
    logarithms = np.where(sizes >= _LIMITS, _TOPS, _SCALES * np.log1p(np.maximum(sizes, 0)))
    logarithms[sizes == inf] = _NEVER
    table = np.concatenate([logarithms, np.minimum(novelties * _NOVELTY_SCALE, 255)], 1).astype(np.uint8)
    rows: list[bytes] = table.view(f"V{len(RHYTHM)}").ravel().tolist()
    return rows
