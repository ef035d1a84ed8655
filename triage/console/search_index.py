"""Extends the search index in the service's spare time."""

import logging
import sqlite3
import threading
import time
from collections import deque

from triage.store import Store
from triage.store.marks import LAST_SEQ
from triage.store.raw_words import RawWords

log = logging.getLogger(__name__)
# While more alerts than this are decided in a second, the index waits.
_BUSY_PER_S, _LOOK_EVERY_S = 200, 2.0
# A large batch shows only when it is stored. On a slow machine that takes several looks, which are no spare time.
_LOOKS_AVERAGED = 8


def keep_index(store: Store, stop: threading.Event) -> None:
    """Until `stop` is set. Deciding alerts comes first, so it works only while few arrive."""
    earlier = deque([LAST_SEQ.read(store)], _LOOKS_AVERAGED)
    while not stop.wait(_LOOK_EVERY_S):
        try:
            latest = LAST_SEQ.read(store)
            if latest - earlier[0] <= _BUSY_PER_S * _LOOK_EVERY_S * len(earlier):
                _extend(store, latest, stop)
            earlier.append(latest)
        except sqlite3.OperationalError as error:  # Such as a full disk, which the service's health reports.
            log.debug("The search index was not extended: %s", error)


def _extend(store: Store, latest: int, stop: threading.Event) -> None:
    began = time.monotonic()
    for _ in RawWords(store).collect():
        if stop.is_set() or LAST_SEQ.read(store) - latest > _BUSY_PER_S * (time.monotonic() - began + 1):
            return
