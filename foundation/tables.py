"""CSV files as spreadsheets save them."""

import csv
import gzip
import logging
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import IO

from foundation.errors import InputError

log = logging.getLogger(__name__)
_ROWS_ABOVE_HEADER = 30
_SEPARATORS = ",;\t|"
# A line of a Wazuh CDB list, `"key":value`, has no cells whatever its value holds.
_QUOTED_KEY = re.compile(r'\s*"[^"]*":')
# Spamhaus starts its comments with a semicolon, and Adblock lists with an exclamation mark.
COMMENT = re.compile(r"\s*(#|//|!|;\s)")
# Text that was pasted from a web page or joined from several files holds these.
_INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff]")


def read_table(path: Path, required: tuple[str, ...]) -> Iterator[tuple[int, dict[str, str]]]:
    """Line numbers and rows. The header is the first row that names the required columns, whatever separates them."""
    with _opened(path) as file:
        opening = list(islice(file, _ROWS_ABOVE_HEADER))
        skipped, separator, header = _header(path, opening, required)
        _check_above_header(path, opening[: skipped - 1], separator, header, required)
        rows = csv.reader(chain(opening[skipped:], file), delimiter=separator, skipinitialspace=True, strict=True)
        for row in rows:
            cells, line = list(map(_tidy, row)), skipped + rows.line_num
            named = dict(zip(header, cells + [""] * len(header), strict=False))
            if not any(cells) or (named[required[0]].lower() == required[0] and _is_header(cells, header)):
                continue
            if cells[0].startswith("#") and _is_comment(f"{path}, line {line}", cells, named, required):
                continue
            if any(cells[len(header) :]):
                raise InputError(
                    f"{path}, line {line}: has more cells than the header. "
                    f"Put quotes around a cell that holds {separator!r}."
                )
            yield line, named


def _tidy(cell: str) -> str:
    return (cell if cell.isascii() else _INVISIBLE.sub("", cell.replace("\xa0", " "))).strip()


def _is_header(cells: list[str], header: list[str]) -> bool:
    return list(filter(None, _names(cells))) == list(filter(None, header))


def _is_comment(where: str, cells: list[str], named: dict[str, str], required: tuple[str, ...]) -> bool:
    """Whether a row that starts with # is one. `#1 CT scanner` is a name, and `# PACS` a row that was taken out."""
    if not any(cells[1:]):
        return True
    is_whole = all(map(named.get, required))
    if re.match(r"#\d", cells[0]) or (is_whole and re.match(r"# *\d", cells[0])):
        return False
    if is_whole and not re.match(r"#+(\s|$)", cells[0]):
        raise InputError(f"{where}: starts with #. Remove the # to keep the row, or put a space after it to drop it.")
    if len(cells) >= len(required):
        log.warning("%s: is left out, since it starts with #.", where)
    return True


def _check_above_header(
    path: Path, lines: list[str], separator: str, header: list[str], required: tuple[str, ...]
) -> None:
    """Sorting a sheet can move its header down among the rows, which would then pass for a title."""
    for number, line in enumerate(lines, 1):
        cells = list(map(_tidy, next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])))
        named = dict(zip(header, cells, strict=False))
        if sum(map(bool, cells)) < 2 or re.match(r"#+(\s|$)|.*:$", cells[0]):
            continue
        if all(map(named.get, required)):
            raise InputError(
                f"{path}, line {number}: looks like a row, but is above the header. "
                "Move the header to the top or, if this is a title, start it with # and a space."
            )
        log.warning("%s, line %d: is taken for a title, since it is above the header.", path, number)


def read_rows(path: Path, has_header: Callable[[], bool]) -> Iterator[tuple[int, list[str]]]:
    """Line numbers and cells of a list that may have no header, and one column or several.

    Once the caller has taken a row for a header of several columns, that row's separator holds. A later line with
    such cells is then yielded even if it starts like a comment, since its first cell may be a number such as `#1`.
    """
    with _opened(path) as file:
        lines, fixed = enumerate(file, 1), ""
        for number, line in lines:
            is_comment = bool(COMMENT.match(line))
            if is_comment and not (fixed and fixed in line):
                continue
            separator = fixed or (found[0] if (found := re.search(f"[{_SEPARATORS}]", line)) else "")
            further_lines = None if is_comment else (more for _, more in lines)
            cells = [_tidy(cell).strip('"') for cell in _cells(line, separator, further_lines)]
            if any(cells) and (fixed or not cells[0].startswith("#")):
                yield number, cells
                fixed = separator if has_header() else ""


def _cells(line: str, separator: str, further_lines: Iterator[str] | None) -> list[str]:
    """A quoted cell can run on over further lines, which must not be taken for rows of their own."""
    if not separator or _QUOTED_KEY.match(line):
        return [line]
    # A quote that was left open by mistake must be an error, or it would swallow the rows after it.
    runs_on = further_lines is not None and line.count('"') % 2 == 1
    lines = chain([line], further_lines if further_lines and runs_on else ())
    return next(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=runs_on))


@contextmanager
def _opened(path: Path) -> Iterator[IO[str]]:
    try:
        with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8-sig", newline="") as file:
            yield file
    except UnicodeDecodeError:
        raise InputError(f'{path}: is not UTF-8 text. Save it as "CSV UTF-8".') from None
    except (csv.Error, EOFError) as error:
        raise InputError(f"{path}: {error}. Look for an unclosed quote, or save the file again.") from None
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}. Check the path and its permissions.") from None


def _names(cells: list[str]) -> list[str]:
    return [re.sub(r"\W+", "_", cell.strip().lower()).strip("_") for cell in cells]


def _header(path: Path, opening: list[str], required: tuple[str, ...]) -> tuple[int, str, list[str]]:
    for number, line in enumerate(opening, 1):
        for separator in _SEPARATORS:
            names = _names(next(csv.reader([line], delimiter=separator, skipinitialspace=True), []))
            if twice := [name for name in required if names.count(name) > 1]:
                raise InputError(f"{path}, line {number}: the column `{twice[0]}` appears twice. Remove one.")
            if set(required) <= set(names):
                return number, separator, names
    raise InputError(f"{path}: no header row with the columns {', '.join(required)}. Add the line {','.join(required)}")
