"""What the pipeline leaves behind: decisions, incidents, and what analysts did about them."""

from collections.abc import Sequence
from enum import Enum, IntEnum

from msgspec import Struct, field, structs

from model.features import padded
from triage.privacy.disclosure import RedactedAlert
from wazuh_integration.alert import CORE_PRIOR, ORDINARY_PRIOR, Alert
from wazuh_integration.event import IN_VAIN

VERDICTS = ("threat", "false_alarm", "expected")


class Priority(IntEnum):
    """How soon something should reach Slack. The numbers are stored."""

    # It is only listed.
    UNFAMILIAR = 1
    # It calls for a person.
    SCORED = 2
    # A strong finding, or a serious one on a core asset.
    URGENT = 3
    # Somebody is waiting for it: the result of a click, or bad news about the service itself.
    AT_ONCE = 4


class Outcome(IntEnum):
    """What people get to see of an alert. The numbers are stored."""

    SUPPRESS = 0
    # It was added to a card that is already there, and nobody was told again.
    JOIN = 1
    # It is on the daily list of what was first seen.
    LIST = 2
    # It opened a card, or posted a notice on one.
    NOTIFY = 3


class Strength(IntEnum):
    """How much a finding speaks against an alert. The numbers are stored."""

    # It puts the alert on the daily list.
    MINOR = 1
    # It calls for a person.
    SERIOUS = 2
    # Tampering, a known tool, an indicator or a confirmed threat. It calls for a person at once, on every host.
    STRONG = 3


class Kind(IntEnum):
    """What sort of thing a finding is, which decides who may excuse it. The numbers are stored."""

    # Only that the alert, its behaviour or its rate is new.
    NOVELTY = 0
    # A new value where that is telling, such as in a sensitive object.
    SURPRISE = 1
    # Wazuh's or a sensor's own rating, and guessing of passwords from outside.
    LEVEL = 2
    # The network or a Sigma rule takes it for an attack.
    SUSPICION = 3
    # Many alerts together.
    BURST = 4
    # A known tool or an indicator.
    KNOWN_BAD = 5
    TAMPERING = 6
    # A confirmed threat, or a lead's forward rule.
    CONFIRMED = 7


class Reach(IntEnum):
    """On which hosts a finding is news. The numbers are stored."""

    SITE = 0
    FIRST_HOSTS = 1
    EVERY_HOST = 2


class Grantor(str, Enum):
    """Who may excuse a finding. The values are stored."""

    RULE = "rule"
    VERDICT = "verdict"
    HISTORY = "history"
    NOISE_LIST = "noise list"


class Excuse(Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    """A permission to drop a finding, with its evidence."""

    grantor: Grantor
    # The id of the rule, which a built-in one lacks; the name of the analyst; or the key of the routine.
    who: str = ""
    # When the verdict was given, or when history first saw the same.
    since: float = 0
    # On how many earlier days, and on how many hosts, history saw the same.
    days: int = 0
    hosts: int = 0
    # The finding is not dropped, but only goes on the daily list.
    down_to_list: bool = False


class Finding(Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    """Something that speaks against an alert. Nothing in it quotes the alert's text, so it may leave the site."""

    # The code of its `Reason`.
    name: str
    strength: Strength
    # People are told once of each fingerprint.
    fingerprint: str = ""
    # The indicator, the id of the site rule, or the title of the Sigma rule.
    subject: str = ""
    # For a Sigma rule, its id and its author. A message that rests on a rule of others must name the author.
    rule_id: str = ""
    author: str = ""
    # From our own Sigma rules: what was done, as in "dumped the memory of LSASS", and what to do about it.
    says: str = ""
    next_step: str = ""
    excuse: Excuse | None = None
    kind: Kind = Kind.NOVELTY
    reach: Reach = Reach.SITE
    # Its receipt lapses after a few quiet hours, and not only after a month.
    brief: bool = False
    # What it has in common with the same finding on any host and in any form.
    topic: str = ""

    @property
    def weight(self) -> int:
        """Its strength as far as it is not excused: zero if it is dropped."""
        return self.strength if self.excuse is None else int(self.excuse.down_to_list)

    @property
    def shown_as(self) -> str:
        """What a verdict's card must have shown to excuse it. For a burst or a strong finding, that very one."""
        if self.strength is Strength.STRONG or self.kind is Kind.BURST:
            return self.fingerprint
        return f"{self.name} {self.rule_id}" if self.rule_id else self.name


def gravity_of(findings: Sequence[Finding]) -> tuple[int, bool, bool, bool]:
    """The weight of the strongest, and whether one of those says what was done, is a Sigma match, or is a burst."""
    weight = max((finding.weight for finding in findings), default=0)
    strongest = [finding for finding in findings if finding.weight == weight]
    bursts = any(each.kind is Kind.BURST for each in strongest)
    return weight, any(each.says for each in strongest), any(each.rule_id for each in strongest), bursts


class Circumstances(Struct, frozen=True):
    """What was in force when an alert was decided."""

    model: str
    threshold: float
    assets: tuple[str, ...]
    core: bool
    kind: str


class Decision(Struct, frozen=True):
    """`seq` numbers alerts in arrival order. `reason` is a name, with any rule or indicator after a colon."""

    seq: int
    alert: Alert
    circumstances: Circumstances
    features: bytes
    # The days of history that the baseline had.
    days: int
    forwarded: bool
    reason: str
    score: float
    incident: int | None
    # See `Details`. Here and below, `name` is what the stored JSON calls the field.
    pattern: str = ""
    dedup_key: str = field(default="", name="habit")
    notified: bool = False
    listed: bool = False
    # All that were raised, excused or not. The one that decided comes first.
    findings: tuple[Finding, ...] = ()

    @property
    def outcome(self) -> Outcome:
        if not self.forwarded:
            return Outcome.SUPPRESS
        return Outcome.NOTIFY if self.notified else Outcome.LIST if self.listed else Outcome.JOIN

    @property
    def prior(self) -> float:
        return CORE_PRIOR if self.circumstances.core else ORDINARY_PRIOR

    @property
    def verdict(self) -> str:
        return "forward" if self.forwarded else "suppress"


class Step(Struct):
    """The alerts of one dedup key within an incident, represented by the first."""

    pattern: str
    dedup_key: str = field(name="habit")
    subject: str
    seq: int
    reason: str
    score: float
    priority: Priority
    shown: RedactedAlert
    count: int = 1
    # The dedup key without its actor and origin.
    content_key: str = field(default="", name="activity")
    # Those of its first alert that no excuse dropped, strongest first. An older release stored none.
    findings: tuple[Finding, ...] = ()

    @property
    def gravity(self) -> tuple[float, ...]:
        """For sorting. Among steps with equally strong findings, the one that tells an analyst most is the gravest."""
        by_priority = Strength.SERIOUS if self.priority >= Priority.SCORED else Strength.MINOR
        found = gravity_of(self.findings) if self.findings else (by_priority, False, False, False)
        shown = self.shown
        succeeded = shown.outcome not in IN_VAIN
        telling = succeeded, bool(shown.command), bool(shown.account), round(self.score, 1), len(self.findings)
        return *found, self.priority, *telling, shown.level, -self.seq


class Incident(Struct):
    id: int
    first: float
    last: float
    # The everyday alerts of a grave rule, from all hosts, in one long-lived listed incident.
    recurring: bool = field(default=False, name="standing")
    count: int = 0
    last_seq: int = 0
    # The alert that last called for attention. A verdict given before it no longer closes the card.
    round: int = 0
    priority: Priority = Priority.UNFAMILIAR
    steps: list[Step] = field(default_factory=list)
    # The first few, by key, with their names.
    hosts: dict[str, str] = field(default_factory=dict)
    host_count: int = 0
    sources: list[str] = field(default_factory=list)
    assets: dict[str, bool] = field(default_factory=dict)
    routes: list[str] = field(default_factory=list)
    lapsed_rules: list[str] = field(default_factory=list)
    # So far it has only a line on the daily list of what was first seen, and has notified nobody.
    listed: bool = False
    # The first few actors that may be shown, and the first few destination addresses.
    accounts: list[str] = field(default_factory=list)
    targets: list[str] = field(default_factory=list)
    # The filtered webhooks that one of its alerts has matched.
    webhooks: list[str] = field(default_factory=list)
    # When it last sent a message, when the next one is due, and the strongest finding that it has told of.
    told: float = 0
    due: float = 0
    strength: Strength = Strength.SERIOUS
    # The messages that it has sent since it was last opened.
    messages: int = 0
    # When it got its card or, long after that, had news again.
    reopened: float = 0
    # It would have notified, but that was in a warm-up or in shadow mode.
    unheard: bool = False
    # It holds the faint findings of any host that came after the day's limit of messages for those.
    shared: bool = False

    @property
    def is_urgent(self) -> bool:
        return self.priority >= Priority.URGENT

    @property
    def primary_step(self) -> Step:
        """The step that names the card."""
        return max(self.steps, key=lambda step: step.gravity)


class Scope(Struct, frozen=True, omit_defaults=True):
    """What a verdict covered at the click. Its incident may grow afterwards."""

    # Its hosts and, for a threat, its sources.
    keys: tuple[str, ...] = ()
    # Each with its host.
    dedup_keys: tuple[tuple[str, str], ...] = field(default=(), name="habits")
    # The findings that the card showed, each as `Finding.shown_as`. None if the verdict was not given on such a card.
    findings: tuple[str, ...] | None = None
    # Until this time, it also covers the same dedup keys on all other hosts.
    until: float = 0
    # For a threat, those of its dedup keys that were the attack itself.
    threats: tuple[str, ...] = ()


class Action(Struct, frozen=True):
    """About an incident or, for a suppressed alert, about that alert. It covers the alerts up to `last_seq`."""

    incident: int | None
    alert: int | None
    # A verdict, a note, an undo, or a step in the life cycle (see `triage.incidents.life_cycle`).
    # An undo's `text` is the user whose verdict it withdraws.
    kind: str
    user: str
    name: str
    time: float
    # The time of the click on the alerts' own clock.
    alert_time: float
    round: int
    last_seq: int
    count: int
    text: str
    # Slack's id for the click, so that a repeated delivery counts once.
    click: str
    scope: Scope = Scope()

    def undone_by(self, undo: "Action") -> "Action":
        return structs.replace(undo, round=self.round, text=self.user)


class Sample(Struct, frozen=True):
    """An alert under a verdict, the window that the network saw, and the alerts that made up that window."""

    decision: Decision
    # Its steps, oldest first, without the padding.
    window: bytes
    context: list[Alert]

    def padded(self, length: int) -> bytes:
        return padded(self.window, length)
