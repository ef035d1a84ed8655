"""YAML that people write, read into typed records."""

import re
from difflib import get_close_matches
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import msgspec
import yaml

from foundation.errors import InputError

Record = TypeVar("Record")
_MAX_BYTES = 4 * 1024 * 1024
_DEEPEST = 64
# The size that a file may have once its aliases are written out, in characters.
_MOST_EXPANDED = 4 * _MAX_BYTES
_VALUE_SIZE = 8
# PyYAML's parser in C is about eight times as fast as its own. It is missing only where PyYAML was built without it.
if TYPE_CHECKING:
    TextOnlyLoader = yaml.BaseLoader
else:
    TextOnlyLoader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


class _TextLoader(TextOnlyLoader):
    """Keeps every value as it was typed. YAML's own typing turns 22:00 into 1320 and the host `no` into false."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        mapping: dict[str, Any] = {}
        for key_node, value_node in node.value:
            key = str(self.construct_scalar(key_node)).strip()
            # A dotted key names a field of an alert, where case matters.
            key = key if "." in key else re.sub(r"[ -]", "_", key.lower())
            if key in mapping:
                raise yaml.MarkedYAMLError(problem=f"`{key}` appears twice", problem_mark=key_node.start_mark)
            blank = (
                isinstance(value_node, yaml.ScalarNode)
                and not value_node.style
                and value_node.value in ("", "~", "null")
            )
            mapping[key] = None if blank else self.construct_object(value_node, deep)
        return mapping


def read_yaml(path: Path) -> Any:
    """Lists, maps, text and None."""
    try:
        if path.stat().st_size > _MAX_BYTES:
            raise InputError(f"{path}: is larger than the limit of 4 MB. Check that it is the right file.")
        # Text pasted from a web page has no-break spaces.
        content = path.read_bytes().replace("\xa0".encode(), b" ")
        check_size(content, f"{path}: ")
        return yaml.load(content, _TextLoader) or None
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Check the path and its permissions.") from None
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        fix = "Indent with spaces, and put single quotes around a value that holds \\, : or #, or starts with *."
        raise InputError(f"{path}{line}: {error.problem}. {fix}") from None
    except yaml.YAMLError:
        raise InputError(f"{path}: is not UTF-8 text. Save it as UTF-8.") from None


def check_size(content: bytes, where: str = "") -> None:
    """An alias stands for all that its anchor holds, so a few lines of them can stand for billions of values."""
    # The size and height of what each anchor names.
    anchors: dict[str | None, tuple[int, int]] = {}
    # For each list or map that is open: its anchor and the size before it, and in `heights` how deep it goes so far.
    opened: list[tuple[str | None, int]] = []
    heights, size = [0], 0
    for event in yaml.parse(content, TextOnlyLoader):
        if isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, size))
            heights.append(0)
            size += _VALUE_SIZE
        elif isinstance(event, yaml.CollectionEndEvent):
            (anchor, before), height = opened.pop(), heights.pop() + 1
            anchors[anchor], heights[-1] = (size - before, height), max(heights[-1], height)
        elif isinstance(event, yaml.ScalarEvent):
            anchors[event.anchor] = (len(event.value) + _VALUE_SIZE, 0)
            size += len(event.value) + _VALUE_SIZE
        elif isinstance(event, yaml.AliasEvent):
            added, height = anchors.get(event.anchor, (0, 0))
            size, heights[-1] = size + added, max(heights[-1], height)
        if len(opened) + heights[-1] > _DEEPEST:
            raise InputError(f"{where}it is nested too deeply. Check that it is the right file.")
        if size > _MOST_EXPANDED:
            raise InputError(f"{where}its aliases (*name) expand to more than 16 MB. Write the values out instead.")


def suggestion(word: str, known: list[str]) -> str:
    close = get_close_matches(word, known, 1)
    return f"Did you mean `{close[0]}`?" if close else f"Use one of: {', '.join(known)}."


def yes_or_no(value: str) -> bool | None:
    if value.strip().lower() in ("yes", "y", "true", "on", "1", "1.0", "1,0", "x", "ja", "wahr", "oui", "core"):
        return True
    return (
        False
        if value.strip().lower() in ("no", "n", "false", "off", "0", "0.0", "0,0", "", "-", "nein", "falsch", "non")
        else None
    )


def to_record(value: Any, kind: type[Record], where: str) -> Record:
    """`where` names the file, and the entry in it."""
    try:
        return msgspec.convert(_tidy(value, msgspec.inspect.type_info(kind), where, ""), kind, strict=False)
    except msgspec.ValidationError as error:
        problem, _, field = str(error).partition(" - at `$.")
        problem = problem.replace("`str`", "text").replace("`object`", "keys with values").replace("`array`", "a list")
        place = f"`{field.rstrip('`')}`: " if field else ""
        raise InputError(f"{where}: {place}{problem}. Correct or remove it.") from None


def _tidy(value: Any, kind: msgspec.inspect.Type, where: str, path: str) -> Any:
    """Name unknown keys, and accept what people mean: a blank for a default, one item for a list, yes for true."""
    if isinstance(kind, msgspec.inspect.UnionType):
        kind = kind.types[0]
    if isinstance(kind, msgspec.inspect.StructType) and isinstance(value, dict):
        fields = {field.encode_name: field.type for field in kind.fields}
        for key in value.keys() - fields.keys():
            raise InputError(f"{where}: unknown key `{path}{key}`. {suggestion(key, list(fields))}")
        return {
            key: _tidy(item, fields[key], where, f"{path}{key}.") for key, item in value.items() if item is not None
        }
    if isinstance(kind, msgspec.inspect.VarTupleType):
        return [_tidy(item, kind.item_type, where, path) for item in (value if isinstance(value, list) else [value])]
    if isinstance(kind, msgspec.inspect.DictType) and isinstance(value, dict):
        return {key: _tidy(item, kind.value_type, where, f"{path}{key}.") for key, item in value.items()}
    if isinstance(kind, msgspec.inspect.BoolType) and isinstance(value, str) and yes_or_no(value) is not None:
        return yes_or_no(value)
    if isinstance(kind, msgspec.inspect.LiteralType) and isinstance(value, str):
        if value.strip().lower() not in kind.values:
            raise InputError(f"{where}: `{path[:-1]}` is {value!r}. Use one of: {', '.join(map(str, kind.values))}.")
        return value.strip().lower()
    return value
