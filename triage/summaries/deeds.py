"""What an alert says was done, and by whom, in a clause that is made from its roles.

Wazuh's descriptions are written for a rule and not for an event: every program that starts on Windows is "A process
was created." So the description is used only where the roles say too little.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from triage.phrases import shortened
from triage.privacy.disclosure import RedactedAlert
from triage.privacy.words import MASK
from triage.reasons import Reason
from triage.records import Finding
from triage.summaries.evidence import FILE_CHANGES, is_description_telling, is_file_change
from wazuh_integration.event import IN_VAIN, ActionOutcome, Family, ObjectKind

_LONGEST_NAME, _LONGEST_DESCRIPTION = 56, 110
# Accounts that stand for the machine, and security identifiers that were not resolved to a name.
_NOT_A_PERSON = re.compile(r"(?i)(.*\\)?(.*\$|system|(local|network) service|s-1-[\d-]+)")
# The words after a program that choose what it does, as in `vssadmin delete shadows`.
_SUBCOMMANDS = re.compile(r'(?:"[^"]+"|\S+)((?: +[A-Za-z][A-Za-z-]+(?= |$)){0,2})')
_SHELLS = ("cmd.exe", "powershell.exe", "pwsh.exe", "conhost.exe", "bash", "sh", "dash")
_PROCESS_EVENTS, _SCRIPT_EVENTS = ("1", "4688"), ("4103", "4104")

# By Windows event id: what was done to the object, and what the object is called.
_WINDOWS = {
    event: (verb, noun)
    for events, verb, noun in (
        ("4720", "created", "account"),
        ("4722", "enabled", "account"),
        ("4723", "changed the password of", "account"),
        ("4724", "reset the password of", "account"),
        ("4725", "disabled", "account"),
        ("4726", "deleted", "account"),
        ("4738", "changed", "account"),
        ("4767", "unlocked", "account"),
        ("4781", "renamed", "account"),
        ("4648", "logged on with the credentials of", "account"),
        ("4741", "created", "computer account"),
        ("4742", "changed", "computer account"),
        ("4743", "deleted", "computer account"),
        ("4727 4731 4754", "created", "group"),
        ("4730 4734 4758", "deleted", "group"),
        ("4735 4737 4755 4764", "changed", "group"),
        ("4728 4732 4746 4751 4756 4761", "added {member} to", "group"),
        ("4729 4733 4747 4752 4757 4762", "removed {member} from", "group"),
        ("4799", "listed the members of", "group"),
        ("4697 7045", "installed", "service"),
        ("7040", "changed the start type of", "service"),
        ("4769", "asked for a Kerberos ticket to", "service"),
        ("4698", "created", "scheduled task"),
        ("4699", "deleted", "scheduled task"),
        ("4702", "changed", "scheduled task"),
        ("4719", "changed", "audit policy"),
        ("4662", "accessed", "directory object"),
        ("5136", "changed", "directory attribute"),
        ("5137", "created", "directory object"),
        ("5141", "deleted", "directory object"),
        ("5140 5145", "accessed", "network share"),
        ("5142", "created", "network share"),
        ("2004", "added", "firewall rule"),
        ("2005", "changed", "firewall rule"),
        ("2006", "deleted", "firewall rule"),
        ("4657", "changed", "registry value"),
    )
    for event in events.split()
}
# Sysmon's ids are small numbers that other logs use too, so the kind of object must agree.
_SYSMON = {
    ("7", ObjectKind.FILE.value): ("loaded", "library"),
    ("8", ObjectKind.PROCESS.value): ("started a thread in", "process"),
    ("10", ObjectKind.PROCESS.value): ("accessed", "process"),
    ("11", ObjectKind.FILE.value): ("wrote", "file"),
    ("23", ObjectKind.FILE.value): ("deleted", "file"),
    ("12", ObjectKind.REGISTRY.value): ("created or deleted", "registry key"),
    ("13", ObjectKind.REGISTRY.value): ("set", "registry value"),
    ("22", ObjectKind.URL.value): ("looked up", "domain"),
}
# The first word of a cloud's operation, as in CreateAccessKey, New-InboxRule or "Add member to role.".
_VERBS = {
    first: (present, past)
    for firsts, present, past in (
        ("add", "add", "added"),
        ("assume", "assume", "assumed"),
        ("attach", "attach", "attached"),
        ("authorize", "authorize", "authorized"),
        ("change modify update", "change", "changed"),
        ("create new", "create", "created"),
        ("deactivate disable", "disable", "disabled"),
        ("delete", "delete", "deleted"),
        ("describe list", "list", "listed"),
        ("detach", "detach", "detached"),
        ("enable", "enable", "enabled"),
        ("get", "read", "read"),
        ("put set", "set", "set"),
        ("remove", "remove", "removed"),
        ("reset", "reset", "reset"),
        ("revoke", "revoke", "revoked"),
        ("run", "start", "started"),
        ("start", "start", "started"),
        ("stop", "stop", "stopped"),
        ("terminate", "terminate", "terminated"),
    )
    for first in firsts.split()
}
_MAKES_A_CREDENTIAL = re.compile(
    r"(?i)(create|add|new|import|upload).*((access|account|api|public|ssh)\W?key|key\W?pair|credential|login\W?profile)"
)
_PRINCIPALS = ("user", "role", "group")
_PREPOSITION = re.compile(r" (to|from|for) ")
_TAKES_NO_ARTICLE = re.compile(r"\S*[^su]s|access|(in|e)gress|(authentica|encryp|protec)tion|(logg|tagg|version)ing")
_WORDS = re.compile(r"[A-Z0-9]{2,}(?![a-z])|[A-Z]?[a-z0-9]+")


class Deed(NamedTuple):
    """With an empty `who`, `what` is a whole clause."""

    who: str
    what: str
    # The word before the host.
    at: str = "on"
    # Follows the host, as in "from 203.0.113.9".
    tail: str = ""
    # It names no object, only a program, or only a failure, so the rule that fired must say what is wrong with it.
    vague: bool = False
    # The program that was run, unless that is only a shell.
    program: str = ""
    # The program that `what` ends with, where a rule's words do not name it.
    via: str = ""

    @property
    def gist(self) -> str:
        """`what` without a clause that explains a tool, and without `via`."""
        return self.what.removesuffix(by_way_of([self.via])).partition(", ")[0]

    def on(self, where: str) -> str:
        """The whole sentence, without a full stop."""
        return f"{self.who} {self.what}{self.place(where)}".lstrip()

    def place(self, where: str) -> str:
        """The end of the sentence. A source that is the host itself, as under a network sensor, is not said twice."""
        tail = "" if self.tail in ("", f"from {where.partition(' ')[0]}") else f" {self.tail}"
        return f"{',' if ', ' in self.what else ''} {self.at} {where}{tail}"


def by_way_of(programs: Sequence[str]) -> str:
    named = ", ".join(dict.fromkeys(filter(None, programs)))
    return f" (via {named})" if named else ""


def deed_of(shown: RedactedAlert, findings: Sequence[Finding]) -> Deed:
    """`findings` are those that stand against the alert, the strongest first."""
    names = {finding.name for finding in findings}
    if says := next((finding.says for finding in findings if finding.says), ""):
        return _from_rule(shown, says)
    if Reason.MASS_FILE_CHANGE in names:
        return Deed("", "Many files changed within minutes")
    if Reason.PASSWORD_SPRAY in names:
        return Deed("", "Logons to many accounts failed", _at(shown), _origin(shown))
    if Reason.BRUTE_FORCE in names:
        whose = f" as {shown.account}" if shown.account else ""
        return Deed("", f"Many logons{whose} failed", _at(shown), _origin(shown))
    deed = _from_roles(shown) or _from_description(shown)
    if Reason.LOGON_AFTER_FAILURES in names:
        return deed._replace(tail=f"{deed.tail} after many failures".lstrip())
    return deed


def _from_rule(shown: RedactedAlert, says: str) -> Deed:
    """One rule stands for many programs, as in "ran a tool that dumps passwords", so the program is named too."""
    who, program, via = _account(shown), _telling_program(shown), ""
    acts_itself = shown.program and not (shown.action in _PROCESS_EVENTS or shown.command or says.startswith("ran "))
    if acts_itself and not is_person(shown.account):
        who = shown.program
    elif program and ", " not in says and program.removesuffix(".exe") not in says.lower():
        via = program
    return Deed(who, says + by_way_of([via]), _at(shown), _origin(shown), via=via)


def _telling_program(shown: RedactedAlert) -> str:
    return "" if shown.program in _SHELLS else shown.program


def _from_roles(shown: RedactedAlert) -> Deed | None:
    if shown.family == Family.ANTIVIRUS:
        return _detection(shown)
    if shown.logon:
        return _logon(shown)
    if shown.family == Family.CLOUD:
        return _operation(shown)
    return _windows_event(shown) or _file_change(shown) or _execution(shown)


def _from_description(shown: RedactedAlert) -> Deed:
    what = shortened(detectors_words(shown) or shown.description.rstrip(".: "), _LONGEST_DESCRIPTION)
    who = f"as {shown.account}" if is_person(shown.account) and shown.account not in what else ""
    origin = "" if shown.source in what else _origin(shown)
    return Deed("", what, _at(shown), f"{who} {origin}".strip(), vague=not is_description_telling(shown))


def detectors_words(shown: RedactedAlert) -> str:
    """What a detector called it, where one description, such as "IDS event.", stands for all that it reports."""
    details = dict(shown.details)
    is_rootcheck = shown.family == Family.INTEGRITY and not is_file_change(shown)
    words = details.get("IPS signature") or (details.get("operation", "") if is_rootcheck else "")
    is_a_phrase = len(words.replace(MASK, "").split()) > 2
    return words.rstrip(". *") if is_a_phrase and words[:20] not in shown.description else ""


def _detection(shown: RedactedAlert) -> Deed | None:
    if not shown.action or shown.action.isdecimal():
        return None
    verb = "blocked" if shown.outcome == ActionOutcome.BLOCKED else "found"
    return Deed("Antivirus", f"{verb} {shortened(shown.action, _LONGEST_NAME)}")


def _logon(shown: RedactedAlert) -> Deed | None:
    if not shown.outcome:
        return None
    failed = shown.outcome != ActionOutcome.SUCCESS
    verb = "failed to log on" if failed else "logged on"
    how = " by remote desktop" if ("logon type", "remote desktop") in shown.details else ""
    return Deed(_account(shown), verb + how, "to", _origin(shown), vague=failed)


def _operation(shown: RedactedAlert) -> Deed | None:
    """What names neither an account nor a known verb is one of the cloud's own findings, and not somebody's call."""
    name = shortened(shown.action.rstrip("."), _LONGEST_DESCRIPTION)
    if shown.warning.endswith(shown.action) and shown.warning:
        return Deed(_account(shown), "set off a vendor's warning", "in", _origin(shown))
    failed = shown.outcome in IN_VAIN
    # Where an AWS call names no resource, its object is the service.
    target = shown.member or ("" if shown.object.endswith(".amazonaws.com") else _short_name(shown))
    whose = f" for {'their own account' if target == shown.account else target}" if target else ""
    first, *rest = _WORDS.findall(name) or [""]
    present, past = _VERBS.get(first.lower(), ("", ""))
    if past and rest and "." not in name:
        words = [word if word.isupper() else word.lower() for word in rest]
        is_privileged = words[-1] == "policy" and "privileged" in shown.change.split("; ")
        parts = _PREPOSITION.split(" ".join(["privileged"] * is_privileged + words))
        # In "Add member to role" the target is the member, but in CreateUser and "Reset password for user" the user.
        is_target = target and not shown.member and parts[-1] in _PRINCIPALS and parts[-2:-1] in ([], ["for"])
        last = f"the {parts[-1]} {target}" if is_target else _with_article(parts[-1]) + whose
        name = " ".join([*(part if at % 2 else _with_article(part) for at, part in enumerate(parts[:-1])), last])
    elif name and shown.account:
        present, past, name = "call", "called", name + whose
    else:
        return None
    what = f"failed to {present} {name}" if failed else f"{past} {name}"
    return Deed(_account(shown), what, "in", _origin(shown))


def _windows_event(shown: RedactedAlert) -> Deed | None:
    if shown.action == "3" and shown.program and (target := shown.domain or shown.destination):
        port = f" port {shown.destination_port}" if shown.destination_port else ""
        return Deed(shown.program, f"connected to {target}{port}")
    if phrase := _SYSMON.get((shown.action, shown.object_kind)):
        return _by_program(shown, f"{phrase[0]} {_named(phrase[1], shown)}")
    if (phrase := _WINDOWS.get(shown.action)) and shown.object_kind and shown.outcome != ActionOutcome.FAILURE:
        member = "an account" if not shown.member or shown.member.startswith("S-1-") else shown.member
        what = f"{phrase[0].format(member=member)} {_named(phrase[1], shown)}"
        return Deed(_account(shown), what, "on", _origin(shown), vague=not _short_name(shown))
    return None


def _file_change(shown: RedactedAlert) -> Deed | None:
    if not is_file_change(shown):
        return None
    verb = FILE_CHANGES[shown.action]
    target = _named("registry key" if shown.object_kind == ObjectKind.REGISTRY else "file", shown)
    if shown.account or shown.program:
        return _by_program(shown, f"{verb} {target}")
    return Deed("", f"{target[0].upper()}{target[1:]} was {verb}", vague=not _short_name(shown))


def _execution(shown: RedactedAlert) -> Deed | None:
    who = _account(shown)
    if shown.action in _SCRIPT_EVENTS:
        return Deed(who, "ran a PowerShell script", vague=True)
    # Elsewhere on Windows a command is one that a task or a registry value will run later.
    runs = shown.action in _PROCESS_EVENTS if shown.action.isdecimal() else bool(shown.command and shown.program)
    if not runs or not (shown.command or shown.program or shown.parent):
        return None
    program = shown.program or "a program"
    if original := dict(shown.details).get("built as"):
        program = f"a renamed {original}"
    elif shown.decoded:
        program = f"an encoded command in {program}"
    elif shown.program and (words := _SUBCOMMANDS.match(shown.command)) and words[1]:
        program = shortened(" ".join([program.removesuffix(".exe"), *words[1].split()]), _LONGEST_NAME)
    return Deed(who, f"ran {program}", vague=True, program=_telling_program(shown))


def _by_program(shown: RedactedAlert, what: str) -> Deed:
    """People do not open processes or set registry values. Their programs do."""
    tail = f"as {shown.account}" if shown.program and is_person(shown.account) else ""
    return Deed(shown.program or _account(shown, "A program"), what, "on", tail, vague=not _short_name(shown))


def _account(shown: RedactedAlert, unknown: str = "Somebody") -> str:
    return unknown if not shown.account or shown.account.startswith("S-1-") else shown.account


def is_person(account: str) -> bool:
    return bool(account) and not _NOT_A_PERSON.fullmatch(account)


def _at(shown: RedactedAlert) -> str:
    return "in" if shown.family == Family.CLOUD else "on"


def _origin(shown: RedactedAlert) -> str:
    # Where Windows logs a connection that a program made, the source is the host itself.
    outgoing = shown.family == Family.WINDOWS and shown.destination
    if outgoing or shown.source in ("", shown.host, shown.address, "::1", "127.0.0.1"):
        return ""
    return f"from {shown.source}" + (f" ({shown.country})" if shown.country else "")


def _short_name(shown: RedactedAlert) -> str:
    """The object, or the end of its path. Empty if that is withheld."""
    name = shown.object
    if len(name) > _LONGEST_NAME or MASK in name or ":\\" in name:
        parts = re.split(r"[\\/]", name)
        # A registry value's name means little without its key.
        name = "\\".join(parts[-2:]) if shown.object_kind == ObjectKind.REGISTRY else parts[-1]
    return "" if MASK in name or name.startswith("S-1-") or len(name) > _LONGEST_NAME else name


def _named(noun: str, shown: RedactedAlert) -> str:
    if name := _short_name(shown):
        return name if noun == "library" else f"the {noun} {name}"
    return _with_article(noun)


def _with_article(noun: str) -> str:
    """A plural has none, and nor has what cannot be counted."""
    if _TAKES_NO_ARTICLE.fullmatch(noun.split()[-1]):
        return noun
    return f"{'an' if re.match(r'(?!us)[aeiou]|[AEFHILMNORSX][A-Z0-9]', noun) else 'a'} {noun}"


def leaves_a_way_in(shown: RedactedAlert) -> bool:
    """Whether a cloud's call made a credential. An intruder keeps that when the stolen one is reset."""
    return shown.outcome not in IN_VAIN and bool(_MAKES_A_CREDENTIAL.search(shown.action))
