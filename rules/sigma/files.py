"""Finds and reads the rule files that a path stands for."""

import os
import stat
from pathlib import Path, PurePath

from foundation.errors import InputError

LARGEST_YAML, LARGEST_ZIP = 4 << 20, 32 << 20
PLACEHOLDERS = "placeholders.yml"
_MOST_ENTRIES = 50_000
# A checkout of SigmaHQ's repository has these beside its rules. The first three hold rules that are not for use.
_NOT_RULES = frozenset(("deprecated", "unsupported", "rules-placeholder", "regression_data", "__MACOSX"))


def is_zip(content: bytes) -> bool:
    return content.startswith((b"PK\3\4", b"PK\5\6"))


def _is_passed_over(name: str) -> bool:
    return name.startswith(".") or name in _NOT_RULES


def is_rule_file(inner_path: PurePath) -> bool:
    """By its path inside a folder or ZIP."""
    is_yaml = inner_path.suffix.lower() in (".yml", ".yaml") and inner_path.name != PLACEHOLDERS
    return is_yaml and not any(map(_is_passed_over, inner_path.parts))


def rule_files(path: Path) -> list[Path]:
    """The path itself, or the YAML files and ZIPs in the folder and below it."""
    if not path.is_dir():
        return [path]
    found: list[Path] = []
    entries, visited = 0, set()
    # A folder that cannot be listed counts as a file, so that reading it reports the cause.
    walk = os.walk(path, onerror=lambda error: found.append(Path(error.filename)), followlinks=True)
    for folder, subfolders, names in walk:
        if (real := os.path.realpath(folder)) in visited:
            subfolders.clear()
            continue
        visited.add(real)
        entries += len(subfolders) + len(names)
        if entries > _MOST_ENTRIES:
            raise InputError(f"it holds more than {_MOST_ENTRIES:,} files. Name the folder that holds the rules")
        subfolders[:] = sorted(name for name in subfolders if not _is_passed_over(name))
        found.extend(
            Path(folder, name)
            for name in sorted(names)
            if name.lower().endswith((".yml", ".yaml", ".zip")) and name != PLACEHOLDERS and not _is_passed_over(name)
        )
    return found


def content_of(path: Path) -> bytes:
    try:
        status = path.stat()
        # Reading a pipe or a device could go on for ever.
        if not (stat.S_ISREG(status.st_mode) or stat.S_ISDIR(status.st_mode)):
            raise InputError("it is no ordinary file. Remove it")
        if status.st_size > LARGEST_ZIP:
            raise InputError(f"it is larger than the limit of {LARGEST_ZIP >> 20} MB. Check that it is the right file")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{error.strerror}. Check the path and its permissions") from None


def placeholders_file(path: Path) -> Path:
    """It is at the top of a folder of rules, or beside a file."""
    return (path if path.is_dir() else path.parent) / PLACEHOLDERS


def placeholders_for(path: Path) -> bytes:
    file = placeholders_file(path)
    try:
        return content_of(file) if os.path.lexists(file) else b""
    except InputError as error:
        raise InputError(f"its {PLACEHOLDERS} cannot be read: {error}") from None
