"""Reads rule files and release ZIPs. It runs as a process of its own, within limits of time and memory.

So no file can stall or crash the service, and the service never has to import pySigma.
"""

import io
import re
import resource
import signal
import sys
import time
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, Any

import msgspec
import yaml

from foundation.documents import check_size, suggestion
from foundation.errors import InputError
from foundation.hashing import short_hash
from rules.sigma.compiled import (
    FINDINGS,
    LEVELS,
    CompiledFile,
    CompiledRule,
    LogSource,
    Match,
    RuleFile,
    Skipped,
    one_line,
)
from rules.sigma.conditions import Detection, Placeholders
from rules.sigma.files import LARGEST_YAML, is_rule_file, is_zip

_MEMORY_BYTES = 1 << 30
# In CPU seconds. SigmaHQ's largest rule takes a tenth of a second, and its whole release about five.
_RULE_S, _ALL_S = 2, 40
_MOST_MEMBERS, _LARGEST_UNPACKED = 20_000, 64 << 20
_TECHNIQUE = re.compile(r"t\d{4}(\.\d{3})?")
_TACTICS = {
    name.lower().replace(" ", "-"): name
    for name in (
        *("Reconnaissance", "Resource Development", "Initial Access", "Execution", "Persistence"),
        *("Privilege Escalation", "Defense Evasion", "Credential Access", "Discovery", "Lateral Movement"),
        *("Collection", "Command and Control", "Exfiltration", "Impact"),
    )
    # ATT&CK has split in two what Wazuh's rules still call Defense Evasion.
} | dict.fromkeys(("stealth", "defense-impairment"), "Defense Evasion")

if TYPE_CHECKING:
    _SafeLoader = yaml.SafeLoader
else:
    _SafeLoader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


class _Loader(_SafeLoader):
    """Keeps every value but null as it was typed, and refuses a repeated key, which would drop half of a rule."""

    yaml_implicit_resolvers = {  # noqa: RUF012
        first: [(tag, pattern) for tag, pattern in resolvers if tag.endswith((":null", ":merge"))]
        for first, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                raise yaml.MarkedYAMLError(problem=f"`{key.value}` appears twice", problem_mark=key.start_mark)
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


class _OutOfTime(BaseException):
    """It is no `Exception`, so that no library takes it for a failure of its own."""


class _LeftOut(InputError):
    """Nothing is wrong with the rule, but it is not for us."""


def _raise_out_of_time(*_: object) -> None:
    raise _OutOfTime


class _Compiler:
    """For one file."""

    def __init__(self) -> None:
        self._rules: list[CompiledRule] = []
        self._skipped: list[Skipped] = []
        self._interrupted = False

    def compile(self, file: RuleFile) -> CompiledFile:
        placeholders: Placeholders | None = None
        with self._attempt(""):
            placeholders = _placeholders(file.placeholders)
        if placeholders is not None and is_zip(file.content):
            self._add_zip(file.content, placeholders)
        elif placeholders is not None:
            self._add_yaml("", file.content, placeholders)
        return CompiledFile(tuple(self._rules), tuple(self._skipped), self._interrupted)

    @contextmanager
    def _attempt(self, place: str, title: str = "") -> Iterator[None]:
        """Whatever goes wrong inside is recorded as the reason that the place is skipped."""
        harmless = False
        try:
            try:
                signal.setitimer(signal.ITIMER_PROF, _RULE_S)
                yield
                return
            finally:
                signal.setitimer(signal.ITIMER_PROF, 0)
        except InputError as error:
            reason, harmless = str(error), isinstance(error, _LeftOut)
        except (_OutOfTime, MemoryError):
            reason = "it takes too much time or memory to read. Simplify it, or split the file"
        except RecursionError:
            reason = "it is nested too deeply. Use fewer brackets"
        except Exception as error:
            # pySigma meets some misshapen rules with whichever error Python happens to raise.
            reason = f"it is not laid out as a Sigma rule ({type(error).__name__}: {error})"
        reason = f'"{title}": {reason}' if title and not harmless else reason
        self._skipped.append(Skipped(one_line(place[:300]), one_line(reason[:500]), harmless))

    def _has_time(self) -> bool:
        if time.process_time() > _ALL_S and not self._interrupted:
            self._interrupted = True
            reason = f"not all of it was read, since these rules took more than {_ALL_S} seconds. Remove the slow ones"
            self._skipped.append(Skipped("", reason))
        return not self._interrupted

    def _add_zip(self, content: bytes, placeholders: Placeholders) -> None:
        members: list[tuple[str, bytes]] = []
        with self._attempt(""):
            members = _unpacked(content)
        for name, text in members:
            self._add_yaml(name, text, placeholders)

    def _add_yaml(self, place: str, content: bytes, placeholders: Placeholders) -> None:
        documents: list[Any] = []
        if self._has_time():
            with self._attempt(place):
                documents = _documents(content)
                if not documents:
                    raise _LeftOut("it is empty")
        for document in documents:
            if self._has_time():
                title = document.get("title") if isinstance(document, dict) and len(documents) > 1 else ""
                with self._attempt(place, title[:100] if isinstance(title, str) else ""):
                    self._rules.append(_rule(place, document, placeholders))


def _unpacked(content: bytes) -> list[tuple[str, bytes]]:
    """The rule files in a ZIP. Nothing is written to disk, and no member is unpacked beyond its stated size."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            members = [each for each in archive.infolist() if is_rule_file(PurePosixPath(each.filename))]
            if not members:
                raise InputError("it holds no .yml or .yaml file. Check that it is the right ZIP")
            if len(members) > _MOST_MEMBERS or sum(each.file_size for each in members) > _LARGEST_UNPACKED:
                raise InputError(f"it unpacks to more than {_MOST_MEMBERS:,} files or {_LARGEST_UNPACKED >> 20} MB")
            members.sort(key=lambda each: each.filename)
            return [(each.filename, archive.open(each).read(LARGEST_YAML + 1)) for each in members]
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError, ValueError, OSError):
        raise InputError("the ZIP is damaged, cut short or encrypted. Download it again") from None


def _documents(content: bytes) -> list[Any]:
    if len(content) > LARGEST_YAML:
        raise InputError(f"it is larger than the limit of {LARGEST_YAML >> 20} MB. Check that it is the right file")
    # Text pasted from a web page is indented with no-break spaces. Inside a value, a rule may be looking for one.
    content = re.sub(rb"(?m)(?:^|(?<=[:-]))(?:\xc2\xa0| )+", lambda run: run[0].replace(b"\xc2\xa0", b" "), content)
    try:
        check_size(content)
        return [document for document in yaml.load_all(content, _Loader) if document is not None]
    except yaml.MarkedYAMLError as error:
        line = f"line {error.problem_mark.line + 1}: " if error.problem_mark else ""
        fix = "Indent with spaces, and put single quotes around a value that holds \\, : or #, or starts with * or %"
        raise InputError(f"{line}{error.problem}. {fix}") from None
    except yaml.YAMLError:
        raise InputError("it is not UTF-8 text. Save it as UTF-8") from None


def _placeholders(content: bytes) -> Placeholders:
    try:
        found = msgspec.convert(_documents(content), list[dict[str, list[str] | str]])
    except (InputError, msgspec.ValidationError) as error:
        raise InputError(f"the placeholders.yml must give a list of values for each name ({error})") from None
    return {name: [values] if isinstance(values, str) else values for each in found for name, values in each.items()}


def _rule(place: str, document: Any, placeholders: Placeholders) -> CompiledRule:
    if not isinstance(document, dict):
        raise InputError("it is no Sigma rule. Each has `title`, `logsource` and `detection`, with `---` between two")
    for key, name in (("correlation", "correlation rules"), ("filter", "filters"), ("action", "rule collections")):
        if key in document and (key == "action" or "detection" not in document):
            raise InputError(f"Sigma's {name} are not supported. Write a plain rule")
    if (status := _text(document, "status").lower()) in ("deprecated", "unsupported"):
        raise _LeftOut(f"its status is {status}")
    for key in ("logsource", "detection"):
        if not isinstance(document.get(key), dict):
            raise InputError(f"it has no `{key}` with keys indented below it. Add one")
    source = LogSource(*(_text(document["logsource"], key).lower() for key in LogSource.__struct_fields__))
    if source == LogSource():
        raise InputError("its `logsource` names no product, category or service. Add one")
    match, detection = _match(document, status), Detection(document["detection"], placeholders)
    return CompiledRule(
        match,
        one_line(place[:300]),
        source,
        detection.checks,
        detection.condition,
        detection.triggers(),
        detection.event_ids(),
        detection.regex_size,
        detection.text_size,
        detection.slow_regexes,
    )


def _match(document: dict[str, Any], status: str) -> Match:
    title, level, finding = _text(document, "title"), _text(document, "level").lower(), _text(document, "finding")
    if not title:
        raise InputError("it has no `title`. Add one")
    if level and level not in LEVELS:
        raise InputError(f"`level` is `{level}`. {suggestion(level, list(LEVELS))}")
    if finding and finding not in FINDINGS:
        raise InputError(f"`finding` is `{finding}`. {suggestion(finding, list(FINDINGS))}")
    tags = [tag.replace("_", "-") for tag in re.findall(r"attack\.([\w.-]+)", _text(document, "tags", 4000).lower())]
    return Match(
        id=_text(document, "id", 100) or short_hash(title),
        title=title,
        author=_text(document, "author", 500),
        level=level if level in LEVELS else "medium",
        status=status,
        tactics=tuple(dict.fromkeys(_TACTICS[tag] for tag in tags if tag in _TACTICS)),
        techniques=tuple(dict.fromkeys(tag.upper() for tag in tags if _TECHNIQUE.fullmatch(tag))),
        sign=_text(document, "sign"),
        finding=finding,
        says=_text(document, "says"),
        next_step=_text(document, "next_step", 500),
    )


def _text(section: dict[str, Any], key: str, longest: int = 256) -> str:
    value = section.get(key) or ""
    parts = value if isinstance(value, list) else [value]
    if not all(isinstance(part, str) for part in parts):
        raise InputError(f"`{key}` must be text. Put single quotes around it")
    return one_line(", ".join(parts)[:longest])


def main() -> None:
    """Reads a list of files from standard input, and answers each with a line."""
    files = msgspec.msgpack.decode(sys.stdin.buffer.read(), type=list[RuleFile])
    # The timer cannot interrupt code in C. This limit ends the process whatever it is doing.
    for limit, most in ((resource.RLIMIT_CPU, _ALL_S + 10), (resource.RLIMIT_AS, _MEMORY_BYTES)):
        allowed = resource.getrlimit(limit)[1]
        resource.setrlimit(limit, (most if allowed < 0 else min(most, allowed),) * 2)
    signal.signal(signal.SIGPROF, _raise_out_of_time)
    for file in files:
        sys.stdout.buffer.write(msgspec.json.encode(_Compiler().compile(file)) + b"\n")
        sys.stdout.buffer.flush()
