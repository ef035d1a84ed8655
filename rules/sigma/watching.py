"""Keeps the site's Sigma rules up to date with their files."""

import os
import threading
import time
from collections.abc import Sequence
from pathlib import Path

from foundation.errors import InputError
from rules.sigma.files import placeholders_file, rule_files
from rules.sigma.library import Library, cache_folder_for, load

# Looking at a folder of thousands of files takes a while. It may use at most this share of the time.
_MOST_TIME_LOOKING = 0.005
_Stamp = list[tuple[object, ...]]


class WatchedLibrary:
    """The files are looked at and compiled in the background, so neither holds up the caller."""

    def __init__(self, paths: Sequence[Path], state: Path) -> None:
        self.paths, self._state = list(paths), state
        self._stamp = self._seen = self._current_stamp()
        self.library = load(paths, cache_folder_for(state) if paths else None)
        self._thread: threading.Thread | None = None
        self._next_look = 0.0
        self._result: Library | InputError | None = None

    def reload(self) -> bool:
        """Whether `library` has just been replaced. Raises `InputError`, and keeps the old one, if a path is gone."""
        if not self.paths or (self._thread and self._thread.is_alive()):
            return False
        result, self._result = self._result, None
        if isinstance(result, InputError):
            raise result
        if result:
            self.library = result
        elif time.monotonic() >= self._next_look:
            self._thread = threading.Thread(target=self._look, name="sigma", daemon=True)
            self._thread.start()
        return result is not None

    def _look(self) -> None:
        """Waits until two looks agree, so that a file caught in mid-save is not taken for the edit."""
        started = time.thread_time()
        before, self._seen = self._seen, self._current_stamp()
        if self._seen == self._stamp:
            self._next_look = time.monotonic() + (time.thread_time() - started) / _MOST_TIME_LOOKING
        elif self._seen == before:
            self._stamp = self._seen
            try:
                self._result = load(self.paths, cache_folder_for(self._state), self.library)
            except InputError as error:
                self._result = error

    def _current_stamp(self) -> _Stamp:
        stamp: _Stamp = []
        for path in self.paths:
            try:
                files = [*rule_files(path), placeholders_file(path)]
            except (InputError, OSError):
                files = [path]
            for file in files:
                try:
                    status = file.stat()
                except OSError:
                    continue
                stamp.append((file, status.st_ino, status.st_size, status.st_ctime_ns))
            stamp.append((path, os.access(path, os.R_OK)))
        return stamp
