"""The record of what people have been told. Only a live receipt keeps a finding that calls for a person quiet."""

from collections.abc import Callable, Iterable
from math import inf

from msgspec import Struct
from msgspec.structs import replace

from foundation.history import DAY, HOUR, History
from triage.baseline.details import Role
from triage.baseline.values import Novelty
from triage.policy.evidence import Evidence
from triage.policy.feedback import Feedback
from triage.records import Finding, Incident, Kind, Reach, Strength

# A receipt lapses once its finding has not come for this long. Lapsing is no answer: the next one is news again.
BRIEF_S, LASTING_S = 3 * HOUR, 30 * DAY
# A finding of the reach `FIRST_HOSTS` is news on this many hosts, unless people were told within this time.
_FIRST_HOSTS, _RECENTLY_S = 8, HOUR
# Beyond those, it is a wave such as a rollout. The wave is over once it has not come for this long.
_WAVE_S = 2 * DAY
# After this many messages about one strong finding in a day, or on one card, further news shares one an hour.
MOST_MESSAGES = 10
# A site's first day, or a day of rollouts, is full of faint findings. After this many messages they share one card.
_MOST_FAINT = 8


class Receipt(Struct, array_like=True, gc=False):
    # The incident that told of it, and the alert with which it did.
    incident: int = 0
    seq: int = 0
    # When it last came. A late node or a backlog gives a site two times, so the other one is kept too.
    last: float = -inf
    other_last: float = -inf
    # False in a warm-up and in shadow mode, which tell nobody.
    told: bool = False
    # For all hosts together: when it was last news, and on how many ordinary and core hosts it has been seen.
    news: float = -inf
    hosts: int = 0
    core_hosts: int = 0

    def seconds_since(self, now: float) -> float:
        return min(abs(now - self.last), abs(now - self.other_last))

    def touch(self, now: float) -> None:
        if abs(now - self.last) > HOUR:
            self.other_last = self.last
        self.last = now


class _Topic(Struct, array_like=True, gc=False):
    """The messages about one strong finding on all hosts, in the day that began with the first."""

    incident: int = 0
    began: float = -inf
    messages: int = 0


class Receipts:
    def __init__(self, history: History, incident: Callable[[int], Incident | None], tells: bool) -> None:
        """Without `tells`, receipts keep repeats together as usual, but will not count once people are told."""
        self._receipts, self._topics = history.table("receipt", Receipt), history.table("receipt topic", _Topic)
        self._incident, self._tells = incident, tells
        self.feedback = Feedback()

    def is_news(self, finding: Finding, evidence: Evidence) -> bool:
        """Whether people must be told of a finding that calls for a person."""
        if self._speaks_for_same_alert(finding, evidence):
            return False
        here = self._live(f"{finding.fingerprint} {evidence.host}", finding, evidence.now)
        if here:
            # Nobody looks at a closed card again, so it speaks only for what its verdict was about.
            same = bool(evidence.answers) or finding.kind is Kind.BURST or finding.reach is Reach.SITE
            return self._is_closed(here) and (finding.strength is Strength.STRONG or not same)
        site = self._live(finding.fingerprint, finding, evidence.now)
        if site is None or finding.reach is Reach.EVERY_HOST:
            return True
        if evidence.enriched.core and site.core_hosts < _FIRST_HOSTS:
            return True
        if finding.reach is Reach.SITE:
            return False
        if site.incident in self.feedback.threats or site.seconds_since(evidence.now) > _WAVE_S:
            return True
        answered = self.feedback.closed.get(site.incident, -1) >= site.seq
        return site.hosts < _FIRST_HOSTS and (answered or abs(evidence.now - site.news) > _RECENTLY_S)

    def _speaks_for_same_alert(self, finding: Finding, evidence: Evidence) -> bool:
        """People who were told of this very alert on this host need not hear that it has now scored high, too."""
        subject = evidence.enriched.alert.subject
        if finding.brief or finding.kind in (Kind.BURST, Kind.CONFIRMED) or evidence.host != subject:
            return False
        # An alert's dedup key leaves out its addresses, and one that is new makes it another alert.
        if max(evidence.baseline.readings[: Role.OTHER]).novelty == Novelty.NEVER:
            return False
        receipt = self._live(same_alert(evidence.details.dedup_key, subject), finding, evidence.now)
        # A Sigma rule may know what the analyst who closed the card did not.
        return receipt is not None and not (finding.rule_id and self._is_closed(receipt))

    def _live(self, key: str, finding: Finding, now: float) -> Receipt | None:
        receipt = self._receipts.read[key]
        if not receipt.incident or (self._tells and not receipt.told):
            return None
        # That one burst was harmless says nothing of the next, unless they come daily.
        lasts = _WAVE_S if finding.kind is Kind.BURST and self._is_closed(receipt) else LASTING_S
        lapsed = receipt.seconds_since(now) > (BRIEF_S if finding.brief else lasts)
        resolved = self.feedback.resolved.get(receipt.incident, -1) >= receipt.seq
        return None if lapsed or resolved or not self._incident(receipt.incident) else receipt

    def _is_closed(self, receipt: Receipt) -> bool:
        feedback = self.feedback
        return feedback.closed.get(receipt.incident, -1) >= receipt.seq and receipt.incident not in feedback.threats

    def called(self, findings: Iterable[Finding]) -> frozenset[str]:
        """The fingerprints among these that have ever called for a person, and were not answered as harmless."""
        receipts = ((finding.fingerprint, self._receipts.read[finding.fingerprint]) for finding in findings)
        return frozenset(key for key, receipt in receipts if receipt.incident and not self._is_harmless(receipt))

    def _is_harmless(self, receipt: Receipt) -> bool:
        return self._is_closed(receipt) and self.feedback.resolved.get(receipt.incident, -1) < receipt.seq

    def is_untold(self, dedup_key: str, subject: str) -> bool:
        """Whether this alert called for a person only at a time when nobody was being told."""
        receipt = self._receipts.read[same_alert(dedup_key, subject)]
        return self._tells and bool(receipt.incident) and not receipt.told

    def incident_of(self, finding: Finding, evidence: Evidence) -> int:
        """The incident that has told of the finding on this host, or else on another. Zero if none has."""
        keys = (
            f"{finding.fingerprint} {evidence.host}",
            same_alert(evidence.details.dedup_key, evidence.enriched.alert.subject),
            finding.fingerprint,
        )
        return next((receipt.incident for key in keys if (receipt := self._live(key, finding, evidence.now))), 0)

    def wave_of(self, finding: Finding, now: float) -> tuple[int, bool]:
        """The incident that last told of the finding on any host, and whether it has used up the day's messages."""
        if finding.strength is not Strength.STRONG:
            site = self._live(finding.fingerprint, finding, now)
            return site.incident if site else 0, False
        topic = self._topics.read[_topic_key(finding)]
        return (topic.incident, topic.messages >= MOST_MESSAGES) if abs(now - topic.began) <= DAY else (0, False)

    def issue(self, findings: list[Finding], news: list[Finding], evidence: Evidence, incident: int, seq: int) -> None:
        """Notes that `news` is told with this alert, and that the other findings have come again."""
        now, alert = evidence.now, evidence.enriched.alert
        for finding in findings:
            is_news = finding in news
            site, new_site = self._renew(finding.fingerprint, finding, now, incident, seq, is_news)
            _, new_host = self._renew(f"{finding.fingerprint} {evidence.host}", finding, now, incident, seq, is_news)
            if new_site:
                site.hosts = site.core_hosts = 0
            if is_news:
                site.news = now
            site.hosts += new_host and not evidence.enriched.core
            site.core_hosts += new_host and evidence.enriched.core
        lasting = replace(findings[0], brief=False)
        self._renew(same_alert(evidence.details.dedup_key, alert.subject), lasting, now, incident, seq, bool(news))

    def note_told(self, evidence: Evidence, incident: Incident) -> None:
        """For an alert that the incident's card has shown, whatever its findings."""
        receipt = self._receipts[same_alert(evidence.details.dedup_key, evidence.enriched.alert.subject)]
        receipt.incident, receipt.seq, receipt.told = incident.id, incident.round, True
        receipt.touch(evidence.now)

    def _renew(
        self, key: str, finding: Finding, now: float, incident: int, seq: int, is_news: bool
    ) -> tuple[Receipt, bool]:
        """The receipt, and whether it is a new one."""
        is_new, receipt = not self._live(key, finding, now), self._receipts[key]
        if is_new or is_news:
            receipt.incident, receipt.seq, receipt.told = incident, seq, self._tells
        receipt.touch(now)
        return receipt, is_new

    def overflow(self, now: float) -> int | None:
        """None while the day has messages left for faint findings. Then the card that the rest share, if any."""
        day = self._topics.read[f"faint {now // DAY:.0f}"]
        return day.incident if day.messages >= _MOST_FAINT else None

    def count_faint(self, incident: Incident, now: float) -> None:
        day = self._topics[f"faint {now // DAY:.0f}"]
        day.incident, day.messages = incident.id if incident.shared else day.incident, day.messages + 1

    def count_message(self, news: Iterable[Finding], incident: int, now: float, sent: bool) -> None:
        for key in {_topic_key(finding) for finding in news if finding.strength is Strength.STRONG}:
            topic = self._topics[key]
            if abs(now - topic.began) > DAY:
                topic.began, topic.messages = now, 0
            topic.incident, topic.messages = incident, topic.messages + sent


def same_alert(dedup_key: str, subject: str) -> str:
    return f"alert {dedup_key} {subject}"


def _topic_key(finding: Finding) -> str:
    return f"{finding.name} {finding.topic}"
