"""CSV files as spreadsheets save them."""

import csv
import gzip
import re
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

from wazuh_integration.errors import InputError

_ROWS_ABOVE_HEADER = 30


def read_table(path: Path, required: tuple[str, ...]) -> Iterator[tuple[int, dict[str, str]]]:
    """Line numbers and rows. The header is the first row that names the required columns, whatever separates them."""
    try:
        with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8-sig", newline="") as file:
            opening = list(islice(file, _ROWS_ABOVE_HEADER))
            skipped, separator, header = _header(path, opening, required)
            rows = csv.reader(chain(opening[skipped:], file), delimiter=separator, skipinitialspace=True, strict=True)
            for row in rows:
                cells = [cell.strip() for cell in row]
                if not any(cells) or cells[0].startswith("#") or _names(cells) == header:
                    continue
                if any(cells[len(header) :]):
                    raise InputError(f"{path}, line {skipped + rows.line_num}: has more cells than the header. Put quotes around a cell that holds {separator!r}.")
                yield skipped + rows.line_num, dict(zip(header, cells + [""] * len(header), strict=False))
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
        for separator in ",;\t|":
            names = _names(next(csv.reader([line], delimiter=separator, skipinitialspace=True), []))
            if twice := [name for name in required if names.count(name) > 1]:
                raise InputError(f"{path}, line {number}: the column `{twice[0]}` appears twice. Remove one.")
            if set(required) <= set(names):
                return number, separator, names
    raise InputError(f"{path}: no header row with the columns {', '.join(required)}. Add the line {','.join(required)}")
