"""What the pipeline leaves behind: decisions, incidents, and what analysts did about them."""

from enum import Enum, IntEnum

from msgspec import Struct, field, structs

from model.features import padded
from triage.privacy.disclosure import RedactedAlert
from wazuh_integration.alert import CORE_PRIOR, ORDINARY_PRIOR, Alert

VERDICTS = ("threat", "false_alarm", "expected")


class Priority(IntEnum):
    """How soon something should reach Slack. The numbers are stored."""

    # An ordinary alert that joins a card to show what else happened. It calls nobody.
    CONTEXT = 0
    # New at this site, without a score or a floor behind it.
    UNFAMILIAR = 1
    SCORED = 2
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


class Grantor(str, Enum):
    """Who may excuse a finding. The values are stored."""

    RULE = "rule"
    VERDICT = "verdict"
    HISTORY = "history"
    NOISE_LIST = "noise list"


class Excuse(Struct, frozen=True, array_like=True, gc=False):
    """A permission to drop a finding, with its evidence."""

    grantor: Grantor
    # The id of the rule, or the name of the analyst.
    who: str = ""
    # When the verdict was given, or when history first saw the same.
    since: float = 0
    # On how many earlier days, and on how many hosts, history saw the same.
    days: int = 0
    hosts: int = 0
    # The finding is not dropped, but only goes on the daily list.
    down_to_list: bool = False


class Finding(Struct, frozen=True, array_like=True, gc=False):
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
    # Hashed keys of the kind of alert, and of that kind together with its actor and details.
    pattern: str = ""
    habit: str = ""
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
    """The alerts of one habit within an incident, represented by the first."""

    pattern: str
    habit: str
    subject: str
    seq: int
    reason: str
    score: float
    priority: Priority
    shown: RedactedAlert
    count: int = 1
    # The habit without its actor and origin.
    activity: str = ""
    # Those of its first alert that no excuse dropped, strongest first. An older release stored none.
    findings: tuple[Finding, ...] = ()


class Incident(Struct):
    id: int
    first: float
    last: float
    # A chronic floor's routine alerts, from all hosts, in one long-lived incident.
    recurring: bool = field(default=False, name="standing")
    count: int = 0
    last_seq: int = 0
    # The alert that last called for attention. A verdict given before it no longer closes the card.
    round: int = 0
    priority: Priority = Priority.CONTEXT
    steps: list[Step] = field(default_factory=list)
    stages: list[str] = field(default_factory=list)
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
    # Keyed hashes of the first few actors, whether or not they may be shown.
    actors: list[str] = field(default_factory=list)
    # When it last told anybody, and its highest priority, high score and band of levels among the alerts that could.
    told: float = 0
    gravity: tuple[int, bool, int] = (0, False, 0)

    @property
    def is_urgent(self) -> bool:
        return self.priority >= Priority.URGENT

    @property
    def primary_step(self) -> Step:
        """The step that names the card."""
        return max(self.steps, key=lambda step: (step.priority, step.seq == self.round, step.shown.level, -step.seq))


class Scope(Struct, frozen=True, omit_defaults=True):
    """What a verdict covered at the click. Its incident may grow afterwards."""

    # The hosts and sources of a threat.
    keys: tuple[str, ...] = ()
    # Each with its host.
    habits: tuple[tuple[str, str], ...] = ()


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
