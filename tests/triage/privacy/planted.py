"""Seeded alerts with an invented patient planted in one withheld field, and pasted into the description."""

import html
import json
import random
import re
import unicodedata
from collections.abc import Iterable, Iterator
from typing import NamedTuple
from urllib.parse import quote, unquote

from triage.scenarios import alerts
from triage.scenarios.alerts import Body, event

# The syllables of invented names. Each script's are rare enough that no card holds two of them by chance.
_SYLLABLES = {
    "Latin": "zor qua vek jub wix kyz",
    "Latin with accents": "zör qué vęk jůb łyx ñaz",
    "Cyrillic": "жор цва век юбэ щик кыз",
    "Greek": "ζορ ψα βεκ ξυβ θιχ φυζ",
    "Arabic": "زور قوا فيك جوب ظيك غيز",
    "Hebrew": "זור קוא בק צוב טיק גיז",
    "Devanagari": "ज़ोर क्वा वेक जुब विक्ष किज़",
    "Chinese": "赵 钱 孙 李 周 吴 郑 冯 褚 卫 蒋 沈",
    "Korean": "김 박 최 윤 강 조 임 한",
    "Thai": "ซอร์ ควา เวก จุบ",
}


class Patient(NamedTuple):
    first: str
    last: str
    number: str


def leaked(patients: Iterable[Patient], text: str) -> list[str]:
    """Those parts of the patients' names and numbers that the text gives away, however it spells them."""
    text = re.sub(r"\\+u([0-9a-f]{4})", lambda escape: chr(int(escape[1], 16)), text)
    text = _bare(html.unescape(unquote(text)))
    parts = {part for first, last, number in patients for part in (first[:5], last[:5], number)}
    return sorted(part for part in parts if _bare(part) in text)


def _bare(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def _patient(chance: random.Random) -> Patient:
    syllables = chance.choice(list(_SYLLABLES.values())).split()
    first, last = ("".join(chance.sample(syllables, count)).capitalize() for count in (2, chance.choice((2, 3))))
    pairs = [str(chance.randrange(61, 99)) for _ in range(4)]
    number = chance.choice(("".join(pairs), "-".join(pairs[:3]), "/".join(pairs[:3]), " ".join(pairs)))
    return Patient(first, last, number)


def _written(patient: Patient, chance: random.Random) -> str:
    first, last, number = patient
    return chance.choice(
        (
            f"{first} {last}",
            f"{last}, {first} {number}",
            f"{last}^{first}".upper(),
            f"{first}.{last}".lower(),
            f"{first}_{last}_{number}",
            f"{first}{last}{number}",
            number,
        )
    )


def _pasted(value: str, patient: Patient, chance: random.Random) -> str:
    """The ways in which a value, or a part of it, gets into a description."""
    part = next((part for part in patient if part in value), value)
    return chance.choice(
        (
            f"Record {value} was opened",
            f'Record "{value}".',
            f"Record{value}opened",
            f"MRN{value}",
            f"患者{value}的病历被导出",
            f"Record {value.upper()}",
            f"Record {quote(value)}",
            f"Record {json.dumps(value)}",
            f"Record {html.escape(value).encode('ascii', 'xmlcharrefreplace').decode()}",
            f"Record {unicodedata.normalize('NFD', value)}",
            f"Record {value[: max(len(value) - 2, 1)]}",
            f"{'A long rule text. ' * 12}{value}",
            f"Record {part} was opened",
            f"record{part.lower()}x",
            "A record was opened",
        )
    )


def _windows(event_id: int, **fields: str) -> Body:
    doubled = {name: value.replace("\\", "\\\\") for name, value in fields.items()}
    return alerts.windows(0, 0, "", event_id, **doubled)


def _log(groups: str, **data: object) -> Body:
    return event(0, 0, "", groups, **data)


def _carriers(name: str) -> dict[str, tuple[str, Body]]:
    """Each withheld field: the value with the name in it, and an alert that holds it."""
    path, file, url = (
        f"/srv/scans/{name}/report.pdf",
        f"C:\\Users\\Public\\{name}.dcm",
        f"/chart/{quote(name)}?q={name}",
    )
    script, setting, key = f"/tmp/{name}.sh", f"/etc/{name}.conf", f"HKLM\\Software\\Clinic\\{name}"
    commands = {
        "argument": f"/usr/bin/export --name {name}",
        "quoted argument": f"psql -c \"select * from patients where name='{name}'\"",
        "glued switch": f"export -p{name} /name:{name} --patient={name}",
        "switch": f"export --{name} /{name}",
        "program": f"/home/ann/{name} --all",
        "script": f"bash {script}",
        "address in a command": f"curl https://{name}.example/{name}?q={name}",
    }
    message = {"win": {"system": {"eventID": "1000", "message": f'"Chart of {name} opened"'}}}
    return {
        "unknown field": (name, _log("app", note=name)),
        "nested list": (name, _log("app", visit={"people": [{"x": name}]})),
        "raw log": (name, _log("app") | {"full_log": f"viewed {name} today"}),
        "earlier logs": (name, _log("app") | {"previous_output": f"one\nviewed {name}"}),
        "location": (path, _log("app") | {"location": path}),
        "logging program": (name, _log("app") | {"predecoder": {"program_name": name}}),
        "application user": (name, _log("portal authentication_success", dstuser=name)),
        "user under a group named audit": (name, _log("ehr audit", dstuser=name)),
        "unknown ssh user": (name, _log("sshd invalid_login authentication_failed", srcuser=name)),
        "unknown Windows user": (name, _windows(4625, targetUserName=name, subStatus="0xc0000064")),
        "unknown network user": (name, _windows(6273, subjectUserName=name)),
        "Windows message": (name, _log("windows") | {"data": message}),
        "DICOM user": (name, _log("dicom", dicom={"UserID": name})),
        "device's action": (name, _log("local", devname="pump-4", action=f"Bolus given to {name}")),
        "device's other fields": (name, _log("local", devname="pump-4", attack=name, severity=name, srccountry=name)),
        "application's alert": (name, _log("local", alert={"signature": name, "action": name})),
        "common field names": (
            name,
            _log("local", operation=name, service=name, group=name, member=name, country=name),
        ),
        "URL": (url, _log("web accesslog", url=url, srcip="203.0.113.9")),
        "changed file": (path, alerts.file_changed(path)),
        "changed system file": (setting, alerts.file_changed(setting)),
        "difference": (name, alerts.file_changed("/etc/hosts") | {"syscheck": {"path": "/etc/hosts", "diff": name}}),
        "dropped file": (file, _windows(11, targetFilename=file, image="C:\\Windows\\explorer.exe")),
        "registry key": (key, _windows(13, targetObject=key, details=name)),
        "share": (name, _windows(5145, shareName="\\\\*\\scans", relativeTargetName=f"{name}.pdf")),
        "downloaded program": (name, _windows(1, image=f"C:\\Users\\ann\\Downloads\\Study {name} Zuv.exe")),
        "parent program": (name, _windows(1, image="C:\\Windows\\notepad.exe", parentImage=f"D:\\{name} Zuv.exe")),
        "task": (name, _windows(4698, taskName=f"\\Export {name} Zuv")),
        "service": (name, _windows(7045, serviceName=f"Export {name} Zuv", imagePath=f"C:\\x.exe {name}")),
        "PowerShell": (name, _windows(4104, scriptBlockText=f"Get-Content '{file}' | Select-String {name}")),
        "infected file": (file, _windows(1116, **{"threat Name": "Trojan:Win32/Test", "path": f"file:_{file}"})),
        "container command": (name, _log("docker", docker={"Action": f"exec_start: grep {name}", "Type": "container"})),
        "shared document": (name, _log("office365", office365={"Operation": "FileAccessed", "ObjectId": name})),
        "cloud object": (name, _log("aws", aws={"eventName": "GetObject", "requestParameters": {"name": name}})),
        "cloud finding": (name, _log("ms-graph", **{"ms-graph": {"title": f"Policy matched for {name}"}})),
        **{way: (command, alerts.sudo("ann", command)) for way, command in commands.items()},
    }


FIELDS = tuple(_carriers(""))


def planted(seed: int, field: str, count: int) -> Iterator[tuple[Patient, Body]]:
    """Their level is 12 or more, so each one reaches a card."""
    chance = random.Random(f"{seed} {field}")
    for _ in range(count):
        patient = _patient(chance)
        value, body = _carriers(_written(patient, chance))[field]
        rule = {"id": str(100000 + FIELDS.index(field)), "level": 12, "description": _pasted(value, patient, chance)}
        yield patient, body | {"rule": body["rule"] | rule}
