"""Which verdicts are in force, given the whole history of clicks, and what they mean for later alerts."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator
from typing import NamedTuple, TypeVar

from rules.coarse_keys import as_bar, is_coarse, rule_of
from triage.policy.feedback import Answer, ClearedBy, Feedback
from triage.records import VERDICTS, Action
from triage.store import Store

# What an action is about: an incident's number, or else an alert's.
Target = tuple[int | None, int | None]
Member = TypeVar("Member", bound=Hashable)


def active_verdicts(actions: Iterable[Action]) -> dict[int, list[Action]]:
    """For each round of one incident or alert, the latest verdict of each analyst that has not been undone."""
    rounds: dict[int, dict[str, Action]] = defaultdict(dict)
    for action in actions:
        if action.kind in VERDICTS:
            rounds[action.round].pop(action.user, None)
            rounds[action.round][action.user] = action
        elif action.kind == "undo":
            rounds[action.round].pop(action.text, None)
    return {number: list(by_user.values()) for number, by_user in sorted(rounds.items()) if by_user}


def is_disputed(verdicts: list[Action]) -> bool:
    return len({verdict.kind == "threat" for verdict in verdicts}) > 1


def current(verdicts: list[Action]) -> Action:
    """The latest; but while analysts disagree, the doubt goes to the threat."""
    return next((verdict for verdict in reversed(verdicts) if verdict.kind == "threat"), verdicts[-1])


def overall(rounds: dict[int, list[Action]]) -> Action:
    """A later stage that was cleared does not undo an earlier one that was a threat."""
    return current([current(verdicts) for verdicts in rounds.values()])


def _by_target(actions: Iterable[Action]) -> dict[Target, list[Action]]:
    by_target: dict[Target, list[Action]] = defaultdict(list)
    for action in actions:
        by_target[action.incident, action.alert].append(action)
    return by_target


def all_active_verdicts(store: Store) -> dict[Target, dict[int, list[Action]]]:
    by_target = _by_target(store.actions.after())
    return {target: rounds for target, actions in by_target.items() if (rounds := active_verdicts(actions))}


class _Effect(NamedTuple):
    """What the actions on one incident or alert add to the feedback."""

    closed: int | None = None
    resolved: int | None = None
    confirmed: tuple[tuple[str, float], ...] = ()
    barred: tuple[tuple[str, str], ...] = ()
    cleared: tuple[tuple[tuple[str, str], Answer], ...] = ()
    # Dedup key, host and analyst.
    false_alarms: tuple[tuple[str, str, str], ...] = ()
    attacks: tuple[str, ...] = ()
    threat: bool = False
    urgent: bool = False


def _effect_of(actions: list[Action]) -> _Effect:
    rounds = active_verdicts(actions)
    threats = [verdict for verdicts in rounds.values() for verdict in verdicts if verdict.kind == "threat"]
    # In a disputed round the doubt goes to the threat, so nobody's verdict clears anything.
    harmless = [verdict for verdicts in rounds.values() if current(verdicts).kind != "threat" for verdict in verdicts]
    resolved: int | None = None
    unresolved: list[Action] = []
    for action in actions:
        if action.kind == "resolve":
            resolved, unresolved = action.round, []
        elif action in threats:
            resolved, unresolved = None, [*unresolved, action]
    barred = {dedup_key for threat in threats for dedup_key in threat.scope.dedup_keys}
    cleared = [(verdict, pair) for verdict in harmless for pair in verdict.scope.dedup_keys if pair not in barred]
    return _Effect(
        closed=max([*rounds, *([] if resolved is None else [resolved])], default=None),
        resolved=resolved,
        confirmed=tuple((key, threat.alert_time) for threat in unresolved for key in threat.scope.keys),
        barred=tuple(barred),
        cleared=tuple(entry for verdict, pair in cleared for entry in _answers(verdict, *pair)),
        false_alarms=tuple((*pair, verdict.user) for verdict, pair in cleared if verdict.kind == "false_alarm"),
        attacks=tuple({dedup_key for threat in threats for dedup_key in threat.scope.threats}),
        threat=bool(unresolved),
        urgent=any(action.kind == "urgent" for action in actions),
    )


def _answers(verdict: Action, dedup_key: str, host: str) -> Iterator[tuple[tuple[str, str], Answer]]:
    scope = verdict.scope
    answer = Answer(verdict.name, verdict.time, None if scope.findings is None else frozenset(scope.findings))
    yield (dedup_key, host), answer._replace(hosts=frozenset(scope.keys))
    if scope.until:
        yield (dedup_key, ""), answer._replace(until=scope.until)


class Ledger:
    """Keeps one `Feedback` up to date. A new action costs the same however many came before it."""

    def __init__(self) -> None:
        self._feedback = Feedback()
        self._last_action, self._tuning_revision = 0, -1
        self._effects: dict[Target, _Effect] = {}
        self._rejected = _Effect()
        # How many verdicts stand behind each entry of the feedback's sets. An entry goes with its last verdict.
        self._support: Counter[Hashable] = Counter()
        self._threat_times: dict[str, list[float]] = defaultdict(list)

    def catch_up(self, store: Store) -> Feedback:
        """Returns the same object each time, changed in place."""
        if (last := store.actions.count()) != self._last_action:
            for target, actions in _by_target(store.actions.after(self._last_action)).items():
                self._take_up(target, store.actions.about(*target) if self._last_action else actions)
            self._last_action = last
        if (revision := store.tuning.revision()) != self._tuning_revision:
            rejected = _Effect(barred=tuple(store.tuning.rejected()))
            self._apply(self._rejected, -1)
            self._apply(rejected, +1)
            self._rejected, self._tuning_revision = rejected, revision
        return self._feedback

    def _take_up(self, target: Target, actions: list[Action]) -> None:
        effect, incident = _effect_of(actions), target[0]
        self._apply(self._effects.get(target, _Effect()), -1)
        self._apply(effect, +1)
        self._effects[target] = effect
        if incident is None:
            return
        for rounds, number in ((self._feedback.closed, effect.closed), (self._feedback.resolved, effect.resolved)):
            if number is None:
                rounds.pop(incident, None)
            else:
                rounds[incident] = number
        for incidents, is_one in ((self._feedback.threats, effect.threat), (self._feedback.urgent, effect.urgent)):
            (incidents.add if is_one else incidents.discard)(incident)

    def _apply(self, effect: _Effect, step: int) -> None:
        """Adds the effect if `step` is 1, and takes it back if `step` is -1."""
        result = self._feedback
        for dedup_key, host in effect.barred:
            self._count(result.barred, "barred", (as_bar(dedup_key), host), step)
            if is_coarse(dedup_key):
                self._count(result.coarsely_barred, "coarsely barred", rule_of(dedup_key), step)
        for dedup_key in effect.attacks:
            self._count(result.attacks, "attacks", dedup_key, step)
        for pair, answer in effect.cleared:
            answers = result.cleared.setdefault(pair, [])
            (answers.append if step > 0 else answers.remove)(answer)
            # The same verdicts give the same order, in whichever order they were taken up.
            answers.sort(key=lambda each: (each.time, each.name, each.until, sorted(each.hosts)))
            if not answers:
                del result.cleared[pair]
        for dedup_key, host, analyst in effect.false_alarms:
            cleared_by = result.cleared_by.setdefault(dedup_key, ClearedBy())
            self._count(cleared_by.hosts, ("hosts", dedup_key), host, step)
            self._count(cleared_by.analysts, ("analysts", dedup_key), analyst, step)
            if not cleared_by.hosts:
                del result.cleared_by[dedup_key]
        for key, time in effect.confirmed:
            times = self._threat_times[key]
            (times.append if step > 0 else times.remove)(time)
            if times:
                result.confirmed[key] = max(times)
            else:
                del result.confirmed[key]

    def _count(self, members: set[Member], name: Hashable, member: Member, step: int) -> None:
        self._support[name, member] += step
        if self._support[name, member]:
            members.add(member)
        else:
            members.remove(member)
            del self._support[name, member]
