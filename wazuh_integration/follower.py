"""Follows alerts.json across restarts and rotations, catching up from the archives."""

import gzip
import logging
import os
import time
import zlib
from collections import deque
from hashlib import sha256
from io import BufferedIOBase
from pathlib import Path

import msgspec

from wazuh_integration.files import archive_order
from wazuh_integration.parser import MAX_ALERT_BYTES

log = logging.getLogger(__name__)
_HEAD_BYTES = 512
_BATCH_BYTES = 16 * 1024 * 1024
_DAMAGED = (EOFError, zlib.error, gzip.BadGzipFile)


class Position(msgspec.Struct):
    """A file is known by its first bytes: its name and inode change when it is rotated and compressed."""

    head: str = ""
    offset: int = 0
    # Files last written before this hold nothing new.
    modified: float = 0


def _open(path: Path) -> BufferedIOBase:
    if path.suffix != ".gz" and not path.exists() and (packed := path.with_name(path.name + ".gz")).exists():
        path = packed
    return gzip.open(path) if path.suffix == ".gz" else path.open("rb")


def _head(start: bytes, offset: int) -> str:
    return sha256(start[: min(offset, _HEAD_BYTES)]).hexdigest()[:16]


def end_of(path: Path) -> Position:
    """After the last whole line."""
    try:
        with path.open("rb") as file:
            start, status = file.read(_HEAD_BYTES), os.fstat(file.fileno())
            tail = file.seek(max(status.st_size - MAX_ALERT_BYTES, 0))
            offset = tail + file.read(status.st_size - tail).rfind(b"\n") + 1
            return Position(_head(start, offset), offset, status.st_mtime)
    except OSError:
        return Position(modified=time.time())


def archives(path: Path, since: float) -> list[Path]:
    """Wazuh's dated files, and what logrotate leaves beside alerts.json, oldest first."""
    found = {*path.parent.glob("[0-9]*/*/ossec-alerts-*.json*"), *path.parent.glob(f"{path.name}[.-][0-9]*")}
    live = path.stat().st_ino if path.exists() else None
    recent = []
    for file in found:
        # While a file is being compressed, only the plain one is whole.
        if not (archive_order(file) or file.parent == path.parent) or (
            file.suffix == ".gz" and file.with_suffix("") in found
        ):
            continue
        status = file.stat()
        if status.st_ino != live and status.st_mtime >= since:
            recent.append((archive_order(file), status.st_mtime, file))
    return [file for *_, file in sorted(recent)]


class Follower:
    def __init__(self, path: Path, position: str = "") -> None:
        """Without a position it starts at the end."""
        self._path = path
        self._at = msgspec.json.decode(position, type=Position) if position else end_of(path)
        self._file: BufferedIOBase | None = None
        self._start = b""
        self._live = self._finished = False
        self._waiting: deque[Path] = deque()
        self._size = -1
        self.problem = ""

    def position(self) -> str:
        return msgspec.json.encode(self._at).decode()

    def forget(self) -> None:
        """The position is all that there is to keep."""

    def take(self, most: int) -> list[bytes]:
        lines: list[bytes] = []
        try:
            while not lines and (self._file or self._open_next()) and self._read(lines, most):
                self._close()
            self.problem = ""
        except FileNotFoundError:
            # For an instant at midnight there is no such file.
            self._waiting.clear()
            self.problem = f"{self._path} does not exist. Check `alerts_log`, and that Wazuh writes JSON alerts."
        except OSError as error:
            self.problem = f"{error.filename or self._path}: {error.strerror}. Run install.sh again to grant access."
            self._close()
            self._waiting.clear()
        return lines

    def _close(self) -> None:
        if self._file:
            self._file.close()
        self._file, self._size = None, -1

    def _is_current(self, path: Path) -> bool:
        try:
            with _open(path) as file:
                return self._at.offset > 0 and _head(file.read(_HEAD_BYTES), self._at.offset) == self._at.head
        except (*_DAMAGED, FileNotFoundError):
            return False

    def _open_next(self) -> bool:
        """The file that the position is in or, once that is finished, the one after it."""
        if not self._waiting:
            files = [] if self._is_current(self._path) else archives(self._path, self._at.modified - 1)
            place = next((n for n, file in enumerate(files) if self._is_current(file)), None)
            self._waiting.extend(files[0 if place is None else place + self._finished :])
        self._live = not self._waiting
        path = self._path if self._live else self._waiting.popleft()
        resumes = self._is_current(path) and (not self._live or path.stat().st_size >= self._at.offset)
        self._file, self._finished = _open(path), False
        if not resumes:
            self._at = Position(modified=self._at.modified)
        try:
            self._start = self._file.read(min(self._at.offset, _HEAD_BYTES))
            self._file.seek(self._at.offset)
        except _DAMAGED:
            self._start = b""
        return True

    def _read(self, lines: list[bytes], most: int) -> bool:
        """Returns whether this file is done with."""
        assert self._file
        file, at, closed = self._file, self._at, not self._live
        status = os.fstat(file.fileno())
        if self._live:
            # Looked at before reading, so that what was written just before the rotation is still read.
            closed = self._path.exists() and self._path.stat().st_ino != status.st_ino
            if status.st_size < at.offset or os.pread(file.fileno(), len(self._start), 0) != self._start:
                self._at.offset *= not self._is_current(self._path)
                return True
            if status.st_size == self._size and not closed:
                return False
        end = at.offset + _BATCH_BYTES
        while len(lines) < most and at.offset < end:
            line, length, whole = self._next_line(file)
            if not length or not (whole or closed):
                self._size, self._finished = status.st_size, closed
                if self._live:
                    file.seek(at.offset)
                break
            self._start += line[: _HEAD_BYTES - len(self._start)]
            at.offset += length
            if line.strip():
                lines.append(line)
        at.head = _head(self._start, at.offset)
        # An archive's own time is that of its compression, which may be later than the end of the next one.
        if self._live:
            at.modified = status.st_mtime
        return self._finished

    def _next_line(self, file: BufferedIOBase) -> tuple[bytes, int, bool]:
        """As much of the line as the parser needs, its length, and whether it has its end."""
        try:
            line = rest = file.readline(MAX_ALERT_BYTES + 1)
            length = len(line)
            while len(rest) > MAX_ALERT_BYTES and not rest.endswith(b"\n"):
                rest = file.readline(MAX_ALERT_BYTES + 1)
                length += len(rest)
        except _DAMAGED as error:
            log.error("An archive of %s is damaged, and the rest of it is skipped: %s", self._path, error)
            return b"", 0, False
        return line, length, rest.endswith(b"\n")
