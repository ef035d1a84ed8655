"""Our Sigma matcher beside pySigma's SQLite back end, for every Windows rule of SigmaHQ on every Windows alert.

The reference shares no code with the matcher but the decoding of base64. It reads the rules, flattens the events and
picks their log sources by itself. It is told of two things that we do on purpose, and the table says how many matches
rest on each: a command is also tried as decoded, and a value that Wazuh drops, such as `-`, equals an absent field.
"""

import gzip
import html
import json
import re
import sqlite3
import sys
import zipfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml
from sigma.backends.sqlite import sqliteBackend
from sigma.pipelines.common import windows_logsource_mapping
from sigma.rule import SigmaRule

from benchmarks.tables import arguments, print_table
from foundation.commands import decoded
from rules.sigma.library import cache_folder_for, load
from wazuh_integration.parser import NotAnAlert, parse

Row = dict[str, str]
# The number of an event, and the id of a rule.
Pairs = set[tuple[int, str]]

_SYSMON = {
    "process_creation": [1], "file_change": [2], "network_connection": [3], "sysmon_status": [4, 16],
    "driver_load": [6], "image_load": [7], "create_remote_thread": [8], "raw_access_thread": [9],
    "process_access": [10], "file_event": [11], "registry_event": [12, 13, 14], "registry_add": [12],
    "registry_delete": [12], "registry_set": [13], "create_stream_hash": [15], "pipe_created": [17, 18],
    "wmi_event": [19, 20, 21], "dns_query": [22], "file_delete": [23, 26], "process_tampering": [25],
    "file_executable_detected": [29], "sysmon_error": [255],
}  # fmt: skip
_POWERSHELL = {"ps_module": 4103, "ps_script": 4104, "ps_classic_start": 400, "ps_classic_provider_start": 600}
_REGISTRY = {"registry_add": "Create", "registry_delete": "Delete"}
_COMMANDS = ("commandline", "scriptblocktext", "imagepath", "servicefilename", "payload", "contextinfo", "data")
_INTEGRITY = {"0": "Untrusted", "4096": "Low", "8192": "Medium", "8448": "Medium", "12288": "High", "16384": "System"}
_BUILT_IN = {"S-1-5-18": "SYSTEM", "S-1-5-19": "LOCAL SERVICE", "S-1-5-20": "NETWORK SERVICE"}


def _column(name: str) -> str:
    return re.sub(r"[ _-]", "", name).lower()


def _unescaped(value: Any) -> str:
    text = value if isinstance(value, str) else json.dumps(value)
    if re.fullmatch(r'(?:[^\\]|\\[\\"])*', text):
        text = re.sub(r'\\([\\"])', r"\1", text)
    elif re.search(r"\w\\\\", text):
        text = re.sub(r'\\([\\"trn])', lambda escape: json.loads(f'"{escape[0]}"'), text)
    return re.sub(r"&(lt|gt|quot|apos|amp);", lambda entity: html.unescape(entity[0]), text)


def _flat(win: dict[str, Any]) -> Row:
    system = win.get("system", {})
    sections = [part for name, part in win.items() if name != "system" and isinstance(part, dict)]
    own = {_column(key): _unescaped(value) for part in sections for key, value in part.items()}
    return (
        {key: _unescaped(system[key]) for key in ("channel", "message") if key in system}
        | own
        | {key.lower(): str(system[key]) for key in ("eventID", "providerName", "level", "keywords") if key in system}
        | {"log": system.get("channel", ""), "fulltext": "\n".join(own.values())}
    )


def _as_process(row: Row) -> Row:
    """Event 4688 under Sysmon's names."""

    def account(who: str) -> str | None:
        names = row.get(f"{who}domainname"), row.get(f"{who}username")
        return "\\".join(map(str, names)) if all(names) else None

    built_in = _BUILT_IN.get(row.get("subjectusersid", ""))
    parent_user = f"NT AUTHORITY\\{built_in}" if built_in else account("subject")
    renamed = {
        "image": row.get("newprocessname"),
        "parentimage": row.get("parentprocessname"),
        "user": account("target") or parent_user,
        "parentuser": parent_user,
        "logonid": row.get("subjectlogonid" if row.get("targetlogonid", "0x0") == "0x0" else "targetlogonid"),
        "integritylevel": _INTEGRITY.get(row.get("mandatorylabel", "").removeprefix("S-1-16-")),
    }
    return {name: value for name, value in (row | renamed).items() if value is not None}


def _in_source(row: Row, category: str, service: str) -> Row | None:
    log, event_id = row["log"].lower(), row.get("eventid")
    if category == "process_creation" and (log, event_id) == ("security", "4688"):
        return _as_process(row)
    if category in _SYSMON:
        is_of_type = row.get("eventtype", "").startswith(_REGISTRY.get(category, ""))
        return row if "sysmon" in log and event_id in map(str, _SYSMON[category]) and is_of_type else None
    if category:
        return row if "powershell" in log and event_id == str(_POWERSHELL[category]) else None
    channels = windows_logsource_mapping.get(service, [])
    return row if not service or log in map(str.lower, [channels] if isinstance(channels, str) else channels) else None


def _renamed(selection: Any, absent_is_dash: bool) -> Any:
    """With the columns' names. With `absent_is_dash`, also null wherever a value is one that Wazuh drops."""
    if isinstance(selection, list):
        return [_renamed(each, absent_is_dash) for each in selection]
    if not isinstance(selection, dict):
        return selection
    choices: list[dict[str, Any]] = [{}]
    for key, value in selection.items():
        field, bar, modifiers = key.partition("|")
        values = value if isinstance(value, list) else [value]
        ways = [{_column(field) + bar + modifiers: _column(value) if "fieldref" in modifiers else value}]
        if absent_is_dash and field and modifiers in ("", "contains") and {"", "-", "(NULL)"}.intersection(values):
            ways.append({f"{_column(field)}|exists": False})
        choices = [choice | way for choice in choices for way in ways]
    return choices[0] if len(choices) == 1 else choices


def _reference(rows: list[Row], documents: list[dict[str, Any]], category: str, service: str) -> dict[str, Pairs]:
    """The matches of one log source's rules: as the back end alone finds them, and with each of our additions."""
    backend, queries, columns = sqliteBackend(collate_nocase=True, fulltext_field="fulltext"), [], {"eventid"}
    for document in documents:
        plain, wider = (
            {
                name: each if name == "condition" else _renamed(each, absent_is_dash)
                for name, each in document["detection"].items()
            }
            for absent_is_dash in (False, True)
        )
        versions = []
        for detection in [plain] if plain == wider else [plain, wider]:
            rule = SigmaRule.from_dict(document | {"detection": detection})
            columns.update(backend.required_fields(rule))
            versions.append([query.replace("SELECT *", "SELECT rowid", 1) for query in backend.convert_rule(rule)])
        queries.append((document["id"], versions))

    # Events that agree in every field that the rules read are evaluated once.
    names, events = sorted(columns), defaultdict(list)
    for number, event in enumerate(rows):
        if row := _in_source(event, category, service):
            events[tuple(map(row.get, names))].append((number, False))
            if plain := {name: decoded(row[name]) for name in _COMMANDS if name in row and name in columns}:
                events[tuple(map((row | plain).get, names))].append((number, True))
    database = sqlite3.connect(":memory:")
    database.create_function("regexp", 2, lambda pattern, text: text is not None and bool(re.search(pattern, text)))
    database.execute(f"CREATE TABLE logs ({', '.join(f'[{name}] TEXT' for name in names)})")
    database.executemany(f"INSERT INTO logs VALUES ({', '.join('?' * len(names))})", events)
    by_row, found = list(events.values()), defaultdict(set)
    for rule_id, versions in queries:
        hits = [
            [each for query in version for (row,) in database.execute(query) for each in by_row[row - 1]]
            for version in versions
        ]
        found["plain"] |= {(number, rule_id) for number, is_decoded in hits[0] if not is_decoded}
        found["absent"] |= {(number, rule_id) for number, is_decoded in hits[-1] if not is_decoded}
        found["whole"] |= {(number, rule_id) for number, _ in hits[-1]}
    return found


def _windows_lines(data: Path) -> Iterator[bytes]:
    for path in sorted(data.rglob("*.json*")):
        if path.is_file() and not path.relative_to(data).parts[0].startswith("ait"):
            with (gzip.open if path.suffix == ".gz" else open)(path, "rb") as lines:
                yield from (line for line in lines if b'"win"' in line)


def main() -> None:
    data = arguments(__doc__, data=True).parse_args().data
    release = data / "sigma/sigma-rules.zip"
    detections = load([release], cache_folder_for(Path("/nonexistent"))).detections
    by_source, titles = defaultdict(list), {}
    with zipfile.ZipFile(release) as archive:
        for name in archive.namelist():
            document = yaml.load(archive.read(name), yaml.CSafeLoader) if name.endswith(".yml") else {}
            source = document.get("logsource", {})
            if source.get("product") == "windows" and document["id"] in detections.by_id:
                by_source[source.get("category", ""), source.get("service", "")].append(document)
                titles[document["id"]] = document["title"]

    rows: list[Row] = []
    ours: Pairs = set()
    alerts, seen = 0, set()
    for line in _windows_lines(data):
        try:
            alert = parse(line)
            row = _flat(alert.fields["data"]["win"])
        except (NotAnAlert, KeyError):
            continue
        alerts += 1
        if (key := hash(tuple(row.items()))) not in seen:
            seen.add(key)
            ours |= {(len(rows), match.id) for match in detections.matches(alert) if match.id in titles}
            rows.append(row)

    theirs: dict[str, Pairs] = defaultdict(set)
    for (category, service), documents in by_source.items():
        for name, pairs in _reference(rows, documents, category, service).items():
            theirs[name] |= pairs
    whole = theirs["whole"]
    print_table(
        ["", "Count"],
        [
            (label, f"{count:,}")
            for label, count in {
                "Windows alerts": alerts,
                "Distinct events": len(rows),
                "Windows rules": len(titles),
                "Rules that matched anything": len({rule for _, rule in whole}),
                "Matches that both find": len(ours & whole),
                "Only ours": len(ours - whole),
                "Only the reference's": len(whole - ours),
                "Found only once decoded": len(whole - theirs["absent"]),
                "Found because an absent field equals `-`": len(theirs["absent"] - theirs["plain"]),
                "Filtered out because an absent field equals `-`": len(theirs["plain"] - theirs["absent"]),
            }.items()
        ],
    )
    for heading, pairs in (
        ("Only ours", ours - whole),
        ("Only the reference's", whole - ours),
        ("Found by an absent field", theirs["absent"] - theirs["plain"]),
        ("Filtered out by an absent field", theirs["plain"] - theirs["absent"]),
    ):
        if pairs:
            print_table([heading, "Events"], Counter(titles[rule] for _, rule in pairs).most_common())
    sys.exit(ours != whole)


if __name__ == "__main__":
    main()
