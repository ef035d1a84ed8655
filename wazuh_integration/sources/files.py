"""Saved alerts, in the forms in which people have them."""

import json
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from io import BufferedReader, TextIOWrapper
from pathlib import Path
from typing import IO, Any, cast

from isal import igzip, isal_zlib

from foundation.errors import InputError
from wazuh_integration.parser import MAX_ALERT_BYTES
from wazuh_integration.sources.json_documents import PartialAnswer, alerts_in_documents

# The library's stubs declare this class as an instance.
_BROKEN_STREAM = cast(type[Exception], isal_zlib.error)
_BLANK = b" \t\r\n\xef\xbb\xbf"
# An array, an indexer response, or an object spread over several lines.
_DOCUMENT = re.compile(rb'\[\s*([{\]]|$)|\{\s*(\n|"(took|hits|_scroll_id|pit_id|timed_out)")')
_FIRST_LINE_CUT_OFF = re.compile(rb'\{\s*\n\{"')
_CSV_HEADER = re.compile(rb"(?=[^\n]*[,;\t])[^{\[\n]*\b(rule\\?\.(id|level|description)|agent\\?\.name|_source)\b")
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_ARCHIVE = re.compile(r"(\d{4})/(\w{3})/ossec-alerts-(\d\d)(?:-(\d+))?\.json(\.gz)?$")


def read_lines(paths: Iterable[Path]) -> Iterator[bytes]:
    """One alert at a time from files, gzip files, folders of either, and `-` for standard input."""
    for path in paths:
        for file in _files_in(path) if path.is_dir() else [path]:
            try:
                with nullcontext(sys.stdin.buffer) if str(file) == "-" else file.open("rb") as stream:
                    yield from _alerts_in(BufferedReader(cast(Any, stream), 1 << 16), file)
            except (EOFError, _BROKEN_STREAM, igzip.BadGzipFile) as error:
                raise InputError(f"{file}: the gzip file is damaged or cut off ({error}). Copy it again.") from None
            except OSError as error:
                raise InputError(f"{file}: {error.strerror}. Check the path and its permissions.") from None


def bounded_lines(stream: IO[bytes]) -> Iterator[bytes]:
    """Lines that hold something. Of one that is too long, only enough is read into memory to refuse it."""
    while line := stream.readline(MAX_ALERT_BYTES + 1):
        rest = line
        while len(rest) > MAX_ALERT_BYTES and not rest.endswith(b"\n"):
            rest = stream.readline(MAX_ALERT_BYTES + 1)
        if line.strip(_BLANK):
            yield line


def archive_order(path: Path) -> tuple[int, ...]:
    """Where one of Wazuh's `<year>/<Mon>/ossec-alerts-<day>[-<part>].json` belongs in time; empty for other files."""
    match = _ARCHIVE.search(path.absolute().as_posix())
    if not match or match[2] not in _MONTHS:
        return ()
    return int(match[1]), _MONTHS.index(match[2]), int(match[3]), int(match[4] or 0)


def _files_in(folder: Path) -> list[Path]:
    found = [
        path for path in folder.rglob("*") if re.search(r"\.(json|jsonl|ndjson)(\.gz)?$", path.name, re.IGNORECASE)
    ]
    if not found:
        raise InputError(f"{folder}: holds no .json or .json.gz file. Name a folder of Wazuh alerts.")
    # alerts.json is a hard link to today's archive.
    distinct = {path.stat().st_ino: path for path in sorted(found, key=archive_order)}
    return sorted(distinct.values(), key=lambda path: (archive_order(path) or (9999,), path))


def _alerts_in(stream: BufferedReader, name: Path) -> Iterator[bytes]:
    if stream.peek(2).startswith(b"\x1f\x8b"):
        stream = BufferedReader(cast(Any, igzip.IGzipFile)(fileobj=stream), 1 << 16)
    start = stream.peek(64)[:4096]
    if start.startswith((b"\xff\xfe", b"\xfe\xff")):
        raise InputError(f"{name}: is saved as UTF-16. Save it as UTF-8.")
    start = start.lstrip(_BLANK)
    if _CSV_HEADER.match(start):
        raise InputError(
            f"{name}: is a CSV export from the dashboard, which has only some columns of each alert and no time zone. "
            "Use /var/ossec/logs/alerts on the manager, or the JSON answer of an indexer search."
        )
    if not _DOCUMENT.match(start) or _FIRST_LINE_CUT_OFF.match(start):
        yield from bounded_lines(stream)
        return
    text = TextIOWrapper(stream, "utf-8-sig", "replace")
    try:
        yield from (json.dumps(alert).encode() for alert in alerts_in_documents(text))
    except PartialAnswer:
        raise InputError(f"{name}: the indexer marked this answer as partial. Run the search again.") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{name}: is broken JSON ({error}). Save it again, or with one alert a line.") from None
