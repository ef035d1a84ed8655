"""The details of an alert as the baseline sees them: for each role, a path of keyed hashes from coarse to fine."""

from collections.abc import Iterator
from enum import IntEnum
from functools import lru_cache
from zlib import crc32

from msgspec import Struct

from foundation.commands import decoded
from foundation.hashing import keyed_hash, short_hash
from rules.detections.deletions import deleted_paths
from rules.detections.destinations import buckets
from triage.baseline.arguments import Argument, Part, arguments_of, deletion, form_of, is_whole
from triage.baseline.forms import Forms, command_forms, object_forms, other_forms, plain, program_form, shape_of
from triage.baseline.gist import MOST_OTHER_FIELDS, Gist
from triage.baseline.values import BUCKETS, Field
from wazuh_integration.addresses import is_nowhere, neighbourhood
from wazuh_integration.alert import Rule
from wazuh_integration.event import ActionOutcome, Family, ObjectKind


class Role(IntEnum):
    """The order is that of the network's inputs."""

    # The action and the program, under the rule.
    KIND = 0
    ACTOR = 1
    ORIGIN = 2
    DESTINATION = 3
    OBJECT = 4
    COMMAND = 5
    PARENT = 6
    MEMBER = 7
    # The signs in the command or object, and the type of the file.
    SIGNS = 8
    # The fields that fill no role.
    OTHER = 9


_NEVER_CHURNS = 99
# The daily share of new values at which a field churns. The less is known of a field, the less it may say.
_MOSTLY, _OFTEN, _SOMETIMES = 0.5, 0.25, 0.1
_MOST_TARGETS = 16
_LETTERS = str.maketrans("0123456789abcdef", "ghijklmnopqrstuv")
_SENDS_TO = "sends to"
_IN_FOLDERS = (ObjectKind.FILE, ObjectKind.REGISTRY, ObjectKind.PROCESS)
_REMOTE_DESKTOP, _AT_THE_CONSOLE = "10", ("2", "7", "11")


class Details(Struct, frozen=True, gc=False):
    # A keyed hash of the rule with its action and program.
    pattern: str
    # The pattern with its object, command and parent: what was done, whoever did it.
    content_key: str
    # The content with its actor and origin. Alerts that share it on a host are duplicates, and share a verdict.
    dedup_key: str
    # The pattern with the form of its command and the folder of its object: what stays when only the values change.
    form: str
    # The kind of log that it came from.
    source: str
    fields: tuple[tuple[Role, Field], ...]
    # The same for an encoded command as it reads when decoded. It is routine if it is so in either spelling.
    decoded_fields: tuple[tuple[Role, Field], ...]
    # The command's arguments and the operation's parameters, each by itself.
    arguments: tuple[tuple[Part, Field], ...]
    parameters: tuple[tuple[Part, Field], ...]
    # The hash of the finest form of each field, argument and parameter, and of the actor's country.
    values: tuple[int, ...]
    # The arguments are all of the command, and it need not be routine in its exact form.
    arguments_suffice: bool
    # Single values: the content key; and, under any rule, the actor, its country and the origin's network.
    content_field: Field
    actor_field: Field | None
    place_field: Field | None
    network_field: Field | None
    # Under any rule: the program, and the program together with its parent.
    program_field: Field | None
    lineage_field: Field | None
    # Keyed hashes, or nothing. `tried` is the account of a failed logon, whether or not there is such an account.
    actor: str
    origin: str
    tried: str
    # The command names a destination outside the site.
    sends_outside: bool
    outside: bool
    has_program: bool
    has_command: bool
    has_object: bool
    # The actor is a person or a service with a name of its own, rather than the machine.
    named: bool
    # A successful logon by remote desktop or shell.
    remote: bool
    # A logon at the machine's own keyboard, whether it failed or not.
    console: bool


def _address_forms(ip: str, inside: bool, country: str, exact: bool) -> Forms:
    if is_nowhere(ip):
        return (country.lower(),) if country else ()
    return ("inside" if inside else country.lower() or "outside", neighbourhood(ip), ip)[: 3 if exact else 2]


@lru_cache(maxsize=8192)
def _kind(rule: Rule, action: str, program: str, *facts: str) -> tuple[str, Forms]:
    # The rule's id only ever splits a pattern, where two rules happen to share their words.
    forms = ("\0".join((rule.signature, *other_forms(action)[-1:], *facts)), *([program] if program else ()))
    return short_hash(rule.id, str(rule.level), *forms), forms


@lru_cache(maxsize=4096)
def _source(family: Family, rule: Rule) -> str:
    """Wazuh names the log in a rule's first group."""
    return " ".join((family.value, *rule.groups[:1]))


class _Roles(Struct, frozen=True, gc=False, kw_only=True):
    """An alert's roles in their forms, before hashing. Alerts that agree in these have the same `Details`."""

    rule_id: str
    source: str
    pattern: str
    kind: Forms
    actor: str
    system_account: bool
    tried: str
    origin: Forms
    address: str
    destination: Forms
    target: Forms
    target_kind: ObjectKind
    command: Forms
    decoded_command: Forms
    arguments: tuple[Argument, ...]
    parameters: str
    parent: str
    member: str
    signs: str
    others: tuple[tuple[str, Forms], ...]
    strict: bool
    failed: bool
    remote: bool
    console: bool


def _with_own_names(command: str, *names: str) -> str:
    """Everybody's home drive is the same command. A short name could be any word."""
    for name in names:
        if len(name) > 4 and name in (lower := command.lower()):
            command = lower.replace(name, "<own>")
    return command


def _parameter_lines(gist: Gist) -> str:
    event = gist.event
    lines = f"{event.parameters}\nwarning {event.warning}" if event.warning else event.parameters
    # In letters, since a number would pass for a serial one and be ignored.
    return f"fields={gist.field_names.translate(_LETTERS)}\n{lines}" if gist.field_names else lines


def _targets(gist: Gist) -> list[Argument]:
    sent = [Argument(Part.TARGET, _SENDS_TO, (place,)) for place in gist.outside[:_MOST_TARGETS]]
    stored = [Argument(Part.TARGET, "bucket", (plain(name),)) for name in buckets(gist.event.command)[:_MOST_TARGETS]]
    return sent + stored + [deletion(path) for path in deleted_paths(gist.event.command)[:_MOST_TARGETS]]


class Describer:
    """Hashes with a site's own key."""

    def __init__(self, key: bytes) -> None:
        self._key = key
        self._details = lru_cache(maxsize=4096)(self._hashed)
        self._field = lru_cache(maxsize=8192)(self._path)
        self._single = lru_cache(maxsize=8192)(self._last_step)
        self._hash = lru_cache(maxsize=4096)(self._hex)

    def describe(self, gist: Gist, signs: bytes = b"", strict: bool = False) -> Details:
        """A `strict` alert has a sensitive object or a suspicious command, and must be routine in its exact form."""
        event, facts, actor = gist.event, gist.facts, gist.actor
        pattern, kind = _kind(
            gist.rule,
            event.action,
            program_form(event.program) if event.program else "",
            event.outcome.value,
            facts.logon_type,
            facts.event_id,
        )
        command = readable = ""
        if event.command:
            names = actor, gist.host_name
            command, readable = (_with_own_names(each, *names) for each in (event.command, decoded(event.command)))
        failed = event.outcome is ActionOutcome.FAILURE
        is_session = facts.logon_type == _REMOTE_DESKTOP or "sshd" in gist.rule.groups
        remote = event.logon and not failed and bool(gist.source) and is_session
        origin = _address_forms(gist.source, event.inside, event.country, remote or not (actor and event.inside))
        roles = _Roles(
            rule_id=gist.rule.id,
            source=_source(event.family, gist.rule),
            pattern=pattern,
            kind=kind,
            actor=actor,
            system_account=facts.system_account,
            tried=gist.tried,
            origin=origin,
            address=gist.source if origin else gist.named_origin,
            destination=_address_forms(gist.destination, False, "", True)[1:] if gist.destination else (),
            target=object_forms(event.object, event.object_kind) if event.object else (),
            target_kind=event.object_kind,
            command=command_forms(command) if command else (),
            decoded_command=command_forms(readable) if readable != command else (),
            arguments=(*arguments_of(readable), *_targets(gist)) if command else (),
            parameters=_parameter_lines(gist),
            parent=program_form(event.parent) if event.parent else "",
            member=event.member.lower(),
            signs=signs.hex() + facts.extension,
            others=tuple([(path, other_forms(value)) for path, value in gist.others]),
            strict=strict,
            failed=failed,
            remote=remote,
            console=event.logon and facts.logon_type in _AT_THE_CONSOLE and not origin,
        )
        return self._details(roles)

    def _hex(self, *parts: str) -> str:
        return f"{keyed_hash(self._key, chr(0).join(parts)):016x}"

    def _path(
        self,
        scope: str,
        name: str,
        forms: Forms,
        churns_from: int = _NEVER_CHURNS,
        share: float = _MOSTLY,
        anywhere: bool = False,
        own_from: int = 0,
    ) -> Field:
        so_far, path = f"{scope}\0{name}", []
        for form in ("", *forms):
            so_far += f"\0{form}"
            path.append(self._step(scope, name, so_far))
        return Field(tuple(path), churns_from, share, anywhere, own_from)

    def _step(self, scope: str, name: str, text: str) -> tuple[str, int]:
        # The site's own fields hold every account and network, so they get more room than a pattern's.
        bucket = crc32(text.encode(errors="replace")) % (BUCKETS if scope else 16 * BUCKETS)
        return f"{scope} {name} {bucket:x}", keyed_hash(self._key, text)

    def _last_step(self, scope: str, name: str, *forms: str) -> Field:
        """Only the value itself, where nobody asks whether its field churns."""
        return Field((self._step(scope, name, "\0".join((scope, name, "", *forms))),), _NEVER_CHURNS, 1)

    def _hashed(self, roles: _Roles) -> Details:
        single, pattern, actor, origin = self._single, roles.pattern, roles.actor, roles.origin
        program = roles.kind[1:]
        content_key = self._hash(pattern, *_exact(roles, roles.command))
        whence = origin[-1 if roles.remote else 0] if origin else ""
        dedup_key = self._hash(
            content_key, actor, whence, roles.member, *(shape_of(forms) for _, forms in roles.others)
        )
        # The form of a logon or an operation is who did it, and from where.
        targets = (each.forms[0] for each in roles.arguments if each.part is Part.TARGET)
        form = (roles.parent, form_of(roles.arguments), *targets, *roles.target[-2:][:1], roles.member, roles.signs)
        fields = (*self._of_actors(roles), *self._of_content(roles, roles.command), *self._of_others(roles))
        arguments = tuple([self._argument(pattern, each) for each in roles.arguments])
        parameters = tuple([self._argument(pattern, each) for each in _parameters(roles.parameters)])
        place = single("", "origin", actor, origin[0]) if actor and origin else None
        compared = [field for _, field in (*fields, *arguments, *parameters)] + ([place] if place else [])
        return Details(
            pattern=pattern,
            content_key=content_key,
            dedup_key=dedup_key,
            form=self._hash(pattern, *form, *(() if roles.command or (program and roles.target) else (actor, whence))),
            source=roles.source,
            fields=fields,
            decoded_fields=tuple(self._of_content(roles, roles.decoded_command)) if roles.decoded_command else (),
            arguments=arguments,
            parameters=parameters,
            values=tuple([field.path[-1][1] for field in compared]),
            arguments_suffice=not roles.strict and is_whole(roles.arguments),
            content_field=single(pattern, "activity", content_key),
            actor_field=single("", "actor", actor) if actor else None,
            place_field=place,
            network_field=single("", "network", origin[1]) if origin[1:] else None,
            program_field=single("", "program", *program) if program else None,
            lineage_field=single("", "lineage", roles.parent, *program) if program and roles.parent else None,
            actor=self._hash(actor) if actor else "",
            origin=self._hash(roles.address) if roles.address else "",
            tried=self._hash(roles.tried) if roles.tried else "",
            sends_outside=any(each.place == _SENDS_TO for each in roles.arguments),
            outside=bool(origin) and origin[0] != "inside",
            has_program=bool(program),
            has_command=bool(roles.command),
            has_object=bool(roles.target),
            named=bool(actor) and actor not in ("machine$", "system", "local service", "network service"),
            remote=roles.remote,
            console=roles.console,
        )

    def _of_actors(self, roles: _Roles) -> Iterator[tuple[Role, Field]]:
        """What happened, who did it, and between which addresses."""
        field, pattern, actor, origin = self._field, roles.pattern, roles.actor, roles.origin
        yield Role.KIND, field(_rule_key(roles.rule_id), "kind", roles.kind)
        if actor:
            # An application's users come and go. The site's own accounts never churn.
            yield Role.ACTOR, field(pattern, "actor", (actor,), _NEVER_CHURNS if roles.system_account else 0)
        if origin and actor and not roles.failed:
            # Where an account comes from is learnt under all rules together. Its country never churns.
            from_step = _NEVER_CHURNS if roles.remote and origin[0] == "inside" else 2
            yield Role.ORIGIN, field("", "origin", (actor, *origin), from_step, _OFTEN, anywhere=True, own_from=1)
        elif origin:
            yield Role.ORIGIN, field(pattern, "origin", origin, churns_from=0, share=_OFTEN)
        if roles.destination:
            yield Role.DESTINATION, field(pattern, "destination", roles.destination, churns_from=0, share=_OFTEN)

    def _of_content(self, roles: _Roles, command: Forms) -> Iterator[tuple[Role, Field]]:
        field, pattern, target, strict, never = self._field, roles.pattern, roles.target, roles.strict, _NEVER_CHURNS
        if target:
            # A file or key falls back on its folder, and on "any file" only where the log gives no folder.
            is_bare = roles.target_kind is ObjectKind.FILE and "/" not in target[-1]
            in_folders = roles.target_kind in _IN_FOLDERS and not is_bare
            yield Role.OBJECT, field(pattern, "object", target, never if strict else int(in_folders))
        if command:
            yield Role.COMMAND, field(pattern, "command", command, never if strict else 1)
        if roles.parent:
            yield Role.PARENT, field(pattern, "parent", (roles.parent,))
        if roles.member:
            yield Role.MEMBER, field(pattern, "member", (*target[-1:], roles.member), never if strict else 0)
        if target or command or (roles.others and (strict or roles.signs.strip("0"))):
            # What is sensitive or suspicious must be routine for this very actor.
            forms = (roles.signs, roles.actor, "\0".join(_exact(roles, command))) if strict else (roles.signs,)
            yield Role.SIGNS, field(pattern, "look", forms)

    def _of_others(self, roles: _Roles) -> Iterator[tuple[Role, Field]]:
        for name, forms in roles.others:
            yield Role.OTHER, self._field(roles.pattern, "other", (name, *forms), 1, _SOMETIMES, own_from=1)

    def _argument(self, pattern: str, argument: Argument) -> tuple[Part, Field]:
        """An argument can churn only in its own place, and is known on all hosts once any has shown it. Only the
        program, which has no place, must be routine on the host as any other detail must."""
        forms = (argument.place, *argument.forms)
        return argument.part, self._field(pattern, "argument", forms, 1, _OFTEN, bool(argument.place), 1)


_rule_key = lru_cache(maxsize=4096)(short_hash)


def _exact(roles: _Roles, command: Forms) -> Forms:
    return (*roles.target[-1:], *command[-1:], roles.parent, roles.signs)


def _parameters(lines: str) -> Iterator[Argument]:
    """That a parameter is set at all is part of an operation's form. What it is set to is a value."""
    for line in lines.split("\n")[:MOST_OTHER_FIELDS] if lines else ():
        name, _, value = line.partition("=")
        if name:
            yield Argument(Part.FORM, "parameter", (name,))
        if value:
            yield Argument(Part.VALUE, f"parameter {name}", other_forms(value)[-2:])
