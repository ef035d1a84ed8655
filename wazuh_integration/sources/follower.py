"""Follows alerts.json across restarts and rotations, catching up from the archives."""

import gzip
import logging
import os
import time
import zlib
from collections import deque
from contextlib import suppress
from hashlib import sha256
from io import BufferedIOBase, BufferedReader
from pathlib import Path

import msgspec

from wazuh_integration.parser import MAX_ALERT_BYTES
from wazuh_integration.sources.files import archive_order

log = logging.getLogger(__name__)
_HEAD_BYTES = 512
# The times of files lag the clock by up to a tick of the kernel.
_TICK_S = 0.05
_BATCH_BYTES, _BUFFER_BYTES = 16 * 1024 * 1024, 128 * 1024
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
    return gzip.open(path) if path.suffix == ".gz" else BufferedReader(path.open("rb", 0), _BUFFER_BYTES)


def _name(path: Path) -> str:
    return str(path).removesuffix(".gz")


def _head(start: bytes, offset: int) -> str:
    return sha256(start[: min(offset, _HEAD_BYTES)]).hexdigest()[:16]


def end_of(path: Path) -> Position:
    """After the last whole line."""
    now = time.time()
    try:
        with path.open("rb") as file:
            start, status = file.read(_HEAD_BYTES), os.fstat(file.fileno())
            tail = file.seek(max(status.st_size - MAX_ALERT_BYTES, 0))
            offset = tail + file.read(status.st_size - tail).rfind(b"\n") + 1
            return Position(_head(start, offset), offset, now)
    except OSError:
        return Position(modified=now)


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
    """The position is always that of the last line read, so a file with no line in it leaves no trace."""

    def __init__(self, path: Path, position: str = "") -> None:
        """Without a position it starts at the end."""
        self._path = path
        self._at = msgspec.json.decode(position, type=Position) if position else end_of(path)
        self._waiting: deque[Path] = deque()
        self._visited: set[str] = set()
        # The open file: whether it is alerts.json, its first bytes, how far it is read, and its size when last dry.
        self._file: BufferedIOBase | None = None
        self._live, self._start, self._offset, self._size = False, b"", 0, -1
        self.problem = ""

    def position(self) -> str:
        return msgspec.json.encode(self._at).decode()

    def forget(self) -> None:
        """The position is all that there is to keep."""

    def take(self, most: int) -> list[bytes]:
        lines: list[bytes] = []
        try:
            # Small archives share a batch, since the service rests after a small one.
            while self._read(self._file or self._open_next(), lines, most):
                self._close()
                if len(lines) >= most or sum(map(len, lines)) >= _BATCH_BYTES:
                    break
            self.problem = ""
        except OSError as error:
            self._close()
            self._waiting.clear()
            self._visited.clear()
            if isinstance(error, FileNotFoundError):
                self.problem = f"{self._path} does not exist. Check `alerts_log`, and that Wazuh writes JSON alerts."
            else:
                self.problem = (
                    f"{error.filename or self._path}: {error.strerror}. Run install.sh again to grant access."
                )
        return lines

    def _close(self) -> None:
        if self._file:
            self._file.close()
        self._file = None

    def _holds_position(self, path: Path) -> bool:
        try:
            with _open(path) as file:
                return self._at.offset > 0 and _head(file.read(_HEAD_BYTES), self._at.offset) == self._at.head
        except (*_DAMAGED, FileNotFoundError):
            return False

    def _archives_to_read(self) -> list[Path]:
        # A time from a clock that was ahead would rule out every archive, so then only their content counts.
        misdated = self._at.modified > time.time() + _TICK_S
        files = archives(self._path, 0 if misdated else self._at.modified - _TICK_S)
        place = next((n for n, file in enumerate(files) if self._holds_position(file)), len(files) if misdated else 0)
        return files[place:]

    def _open_next(self) -> BufferedIOBase:
        """The file that the position is in, then each later archive, then alerts.json."""
        if not self._waiting and not self._holds_position(self._path):
            self._waiting.extend(file for file in self._archives_to_read() if _name(file) not in self._visited)
        self._live = not self._waiting
        path = self._path if self._live else self._waiting.popleft()
        self._file = file = _open(path)
        self._start, self._offset, self._size = b"", 0, -1
        if self._live:
            self._visited.clear()
        else:
            self._visited.add(_name(path))
        with suppress(*_DAMAGED):
            start = file.read(min(self._at.offset, _HEAD_BYTES))
            truncated = self._live and os.fstat(file.fileno()).st_size < self._at.offset
            if _head(start, self._at.offset) == self._at.head and not truncated:
                self._start, self._offset = start, self._at.offset
            file.seek(self._offset)
        return file

    def _read(self, file: BufferedIOBase, lines: list[bytes], most: int) -> bool:
        """Returns whether this file is done with."""
        status, closed = os.fstat(file.fileno()), not self._live
        if self._live:
            # Looked at before reading, so that what was written just before the rotation is still read.
            closed = self._path.exists() and self._path.stat().st_ino != status.st_ino
            if status.st_size < self._offset or os.pread(file.fileno(), len(self._start), 0) != self._start:
                return True
            if status.st_size == self._size and not closed:
                return False
        begin, dry = self._offset, False
        while not dry and len(lines) < most and self._offset < begin + _BATCH_BYTES:
            line, length, whole = self._next_line(file)
            if dry := not length or not (whole or closed):
                self._size = status.st_size
            else:
                self._start += line[: _HEAD_BYTES - len(self._start)]
                self._offset += length
                lines += [line] if line.strip() else []
        if dry and self._live:
            file.seek(self._offset)
        if self._offset > begin:
            # An archive's own time is that of its compression, which may be later than the end of the next one.
            modified = status.st_mtime if self._live else self._at.modified
            self._at = Position(_head(self._start, self._offset), self._offset, modified)
        return dry and closed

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
