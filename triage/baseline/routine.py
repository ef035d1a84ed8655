"""Whether everything about an alert is routine here and, if not, what is new: its behaviour, or only a value."""

from functools import lru_cache
from math import inf
from zlib import crc32

from msgspec import Struct, field

from foundation.history import History, Table
from triage.baseline.arguments import Part
from triage.baseline.details import Details, Role
from triage.baseline.rates import LEAST_SURGE, Days, Rate, is_above
from triage.baseline.values import DAY_S, ROUTINE_DAYS, UNSEEN, USUAL, Field, Novelty, Reading, Value, Values

# An account roams once this many hosts, each on a day of its own, have had a logon of this kind from it.
_ROAMING_HOSTS = 4
_ALL_USUAL = (USUAL,) * len(Role)
_ELSEWHERE = Reading(Novelty.ELSEWHERE)
# Looking up a member of an enum is slow, and these are needed for every alert.
_KIND, _ACTOR, _ORIGIN, _OBJECT, _COMMAND = Role.KIND, Role.ACTOR, Role.ORIGIN, Role.OBJECT, Role.COMMAND
_OTHER, _PARENT, _CHURN, _TODAY = Role.OTHER, Role.PARENT, Novelty.CHURN, Novelty.TODAY


class News(Struct, frozen=True, gc=False):
    """What the site shows for the first time today. Each key is the same for all the alerts that show the same."""

    # A rule, operation, program, parent, verb or switch.
    behaviour: str = ""
    # New ones come all the time where this one did, as when the site's staff install programs every day.
    expected: bool = False
    # An outside destination or bucket of a familiar command, or a folder in which it deletes.
    target: str = ""
    # The novelty of the newest argument or parameter.
    argument: int = Novelty.ROUTINE


_NO_NEWS = News()


class BaselineMatch(Struct, frozen=True, gc=False):
    # One for each `Role`, and the highest novelty among them.
    readings: tuple[Reading, ...] = _ALL_USUAL
    novelty: int = Novelty.ROUTINE
    # Every detail is routine, whatever the rate.
    known: bool = False
    # Known, but not at this rate or on this many hosts at once.
    surge: bool = False
    # It is a job that has always run at another time of day on this host.
    off_schedule: bool = False
    news: News = _NO_NEWS
    # The site has had the rule's log source for three days, so that it can tell what is new.
    settled: bool = False
    # Earlier days on which the site had this rule and this pattern, and on which this host had the pattern.
    rule_days: int = 0
    pattern_days: int = 0
    days_here: int = 0
    # Earlier days and vouching hosts of the content key, and its earlier days on this host.
    content_days: int = 0
    content_hosts: int = 0
    content_days_here: int = 0
    # Earlier days of the actor anywhere and on this host, and of the origin's network anywhere.
    actor_days: int = 0
    actor_days_here: int = 0
    network_days: int = 0
    # Earlier days, under any rule, of the program, and of this parent starting it.
    program_days: int = 0
    lineage_days: int = 0
    # The host itself is new to the site today, so all its details are bound to be new.
    new_host: bool = False
    # The actor has been seen from somewhere on earlier days, and never from this country or side of the firewall.
    new_place: bool = False
    # About how many hosts began to show the pattern in the last hour, and how many alerts of it this host had.
    spread: float = 0
    hourly: float = 0
    # What vouches for a routine alert: its content key or, where that churns, its pattern. With the days and hosts on
    # which that was seen, and the site's age when it first was.
    precedent: tuple[str, int, int, float] = ("", 0, 0, 0)
    # The novelty and the hash of each argument, and of each field without a role, that is not routine.
    new_others: tuple[tuple[int, int], ...] = ()

    @property
    def routine(self) -> bool:
        return self.known and not self.surge


class _Pattern(Struct, array_like=True, gc=False):
    # How many hosts start on the pattern in an hour, and the highest hourly count on any one host.
    spread: Rate = field(default_factory=Rate)
    busiest: Rate = field(default_factory=Rate)
    # The first few accounts that showed it, at most one for each day.
    accounts: list[str] = []
    account_days: Days = field(default_factory=Days)
    # Days on which a well-known account showed it at a console that was new to it.
    visits: Days = field(default_factory=Days)
    # Days on which its arguments were learnt.
    argument_days: Days = field(default_factory=Days)


class _Source(Struct, array_like=True, gc=False):
    # The site's age at the first alert of this log source.
    first: float = inf


@lru_cache(maxsize=16384)
def _number(host: str) -> int:
    return crc32(host.encode(errors="replace"))


def _with(readings: tuple[Reading, ...], role: int, reading: Reading) -> tuple[Reading, ...]:
    return (*readings[:role], reading, *readings[role + 1 :])


class Baseline:
    def __init__(self, history: History) -> None:
        self._values = Values(history)
        self._patterns = history.table("pattern rates", _Pattern)
        self._rates = history.table("pattern rate on host", Rate)
        self._homes = history.table("actor on host", Days)
        self._hosts = history.table("host days", Days)
        self._sources = history.table("log source", _Source)

    def observe(self, details: Details, subject: str, now: float, age: float, core: bool, learn: bool) -> BaselineMatch:
        """Without `learn`, the alert is compared with the baseline and adds nothing to it."""
        values, host = self._values, _number(subject)
        readings, new_others = self._read_roles(details, host, age, learn)
        kind = details.fields[0][1].path
        rule, pattern_value = values.find(kind[0]) or UNSEEN, values.find(kind[-1]) or UNSEEN
        pattern, rate = self._count_rates(details.pattern, subject, now, age, learn)

        actor, home, new_place = UNSEEN, 0, False
        if details.actor_field:
            actor = values.count(details.actor_field, host, age, learn)
            home = _earlier_days(self._homes, f"{details.actor} {subject}", age, learn)
            readings = self._judge_actor(details, readings, pattern, actor, home, host, age, learn)
            if details.place_field and readings[_ORIGIN].novelty >= _TODAY:
                new_place = bool(actor.days) and not (values.find(details.place_field.path[0]) or UNSEEN).days
        if core and rate.earlier < ROUTINE_DAYS and readings[_KIND] is USUAL:
            # What laptops do every day is still news on a core asset.
            readings = _with(readings, _KIND, _ELSEWHERE)

        # A churning content key would only push the lasting ones out.
        churns = readings[_OBJECT].novelty == _CHURN or readings[_COMMAND].novelty == _CHURN
        content = UNSEEN if churns else values.count(details.content_field, host, age, learn)

        news = _NO_NEWS
        # A routine command has routine arguments, so they only need to be counted once a day.
        if readings is not _ALL_USUAL or details.parameters or content.began == age:
            # Arguments say nothing until they have been learnt for as long as the pattern has, or for three days.
            learnt = pattern.argument_days.earlier >= min(pattern_value.days, ROUTINE_DAYS)
            readings, news, new_arguments = self._find_news(details, readings, pattern_value, learnt, host, age, learn)
            new_others += new_arguments
        novelty = 0 if readings is _ALL_USUAL else max(readings).novelty
        known = novelty <= _CHURN

        precedent, key = (content, details.content_key) if content.days else (pattern_value, details.pattern)
        network, program, lineage = details.network_field, details.program_field, details.lineage_field
        return BaselineMatch(
            readings=readings,
            novelty=novelty,
            known=known,
            surge=known and max(rate.count, pattern.spread.count) > LEAST_SURGE and _surges(pattern, rate),
            off_schedule=rate.is_off_schedule(now) if rate.run_days else False,
            news=news,
            settled=self._is_settled(details.source, rule, age),
            rule_days=rule.days,
            pattern_days=pattern_value.days,
            days_here=rate.earlier,
            content_days=content.days,
            content_hosts=content.hosts,
            content_days_here=content.days_on(host),
            actor_days=actor.days,
            actor_days_here=home,
            network_days=values.count(network, host, age, learn).days if network else 0,
            program_days=max(values.count(program, 0, age, learn).days, pattern_value.days) if program else 0,
            lineage_days=max(values.count(lineage, 0, age, learn).days, content.days) if lineage else 0,
            new_host=not (_earlier_days(self._hosts, subject, age, learn) or rate.earlier),
            new_place=new_place,
            spread=pattern.spread.count,
            hourly=rate.count,
            precedent=(key, precedent.days, precedent.hosts, precedent.first),
            new_others=new_others,
        )

    def _read_roles(
        self, details: Details, host: int, age: float, learn: bool
    ) -> tuple[tuple[Reading, ...], tuple[tuple[int, int], ...]]:
        observe, readings = self._values.observe, _ALL_USUAL
        new_others: tuple[tuple[int, int], ...] = ()
        for role, each in details.fields:
            if (reading := observe(each, host, age, learn)) is not USUAL:
                if role is _OTHER and reading.novelty > _CHURN:
                    new_others += ((reading.novelty, each.path[-1][1]),)
                if reading > readings[role]:
                    readings = _with(readings, role, reading)
        for role, each in details.decoded_fields:
            if role in (_COMMAND, Role.SIGNS) and (reading := observe(each, host, age, learn)) < readings[role]:
                readings = _with(readings, role, reading)
        return readings, new_others

    def _count_rates(self, key: str, subject: str, now: float, age: float, learn: bool) -> tuple[_Pattern, Rate]:
        if not learn:
            return self._patterns.read[key], self._rates.read[f"{key} {subject}"]
        pattern, rate = self._patterns[key], self._rates[f"{key} {subject}"]
        rate.add(now, age, 1)
        starts = rate.count < 1.5
        pattern.spread.add(now, age, starts)
        if starts or rate.count > pattern.busiest.peak:
            pattern.busiest.add(now, age, 0)
            pattern.busiest.peak = max(pattern.busiest.peak, rate.count)
        pattern.argument_days.tick(age)
        return pattern, rate

    def _find_news(
        self,
        details: Details,
        readings: tuple[Reading, ...],
        pattern: Value,
        learnt: bool,
        host: int,
        age: float,
        learn: bool,
    ) -> tuple[tuple[Reading, ...], News, tuple[tuple[int, int], ...]]:
        """Compare the arguments one by one. One that is new keeps its role from churning, whatever the others do."""
        values = self._values
        new_form = _new_behaviour(details, readings)
        newest, target, new_arguments = 0, "", []
        churning = set()
        for role, arguments in ((_COMMAND, details.arguments), (_OTHER, details.parameters)):
            judged = learnt and (role is _OTHER or readings[role] is not USUAL)
            for part, each in arguments:
                if (reading := values.observe(each, 0 if each.anywhere else host, age, learn)) is USUAL:
                    continue
                if reading.novelty == _CHURN and role is _COMMAND:
                    churning.add(part)
                if not judged or reading.novelty <= _CHURN:
                    continue
                newest = max(newest, reading.novelty)
                if readings[role].novelty <= _CHURN or role is _OTHER:
                    new_arguments.append((reading.novelty, each.path[-1][1]))
                    readings = _with(readings, role, max(reading, readings[role]))
                if reading.novelty < _TODAY:
                    continue
                if part is Part.FORM and (new_form is None or values.expects_new(new_form)):
                    new_form = new_form if new_form and values.expects_new(each) else each
                elif part is Part.TARGET and pattern.days >= ROUTINE_DAYS and not values.expects_new(each):
                    target = target or _key(each)
        if learnt and churning == {Part.VALUE} and not newest and details.arguments_suffice:
            # The whole command is new, but only in values that are new every time.
            readings = _with(readings, _COMMAND, min(readings[_COMMAND], Reading(_CHURN)))
        if not (new_form or newest):
            return readings, _NO_NEWS, ()
        behaviour = "" if new_form is None else _key(new_form)
        expected = new_form is not None and values.expects_new(new_form)
        return readings, News(behaviour, expected, target, newest), tuple(new_arguments)

    def _is_settled(self, source: str, rule: Value, age: float) -> bool:
        if rule.began == age and rule is not UNSEEN and rule.first < self._sources.read[source].first:
            self._sources[source].first = rule.first
        return rule.days >= ROUTINE_DAYS or age - self._sources.read[source].first >= ROUTINE_DAYS * DAY_S

    def _judge_actor(
        self,
        details: Details,
        readings: tuple[Reading, ...],
        pattern: _Pattern,
        actor: Value,
        home: int,
        host: int,
        age: float,
        learn: bool,
    ) -> tuple[Reading, ...]:
        """An account's own record under the pattern is not the whole story."""
        reading = readings[_ACTOR]
        wanted = len(pattern.accounts) <= ROUTINE_DAYS and details.actor not in pattern.accounts
        if learn and wanted and pattern.account_days.tick(age):
            pattern.accounts.append(details.actor)
        if details.remote:
            # A remote session on a new host is how intruders move, so it is routine only for those who always roam.
            own = self._values.find(details.fields[1][1].path[-1]) or UNSEEN
            if reading is USUAL and not own.days_on(host) and own.hosts < _ROAMING_HOSTS:
                reading = _ELSEWHERE
        elif reading is not USUAL and len(pattern.accounts) >= ROUTINE_DAYS:
            # Staff share the computers of a ward, and nobody reaches a console over the network.
            visiting = details.console and actor.days >= ROUTINE_DAYS
            if learn and visiting and not home:
                pattern.visits.tick(age)
            # Where an account keeps turning up, it may do what several other accounts do every day.
            if home >= ROUTINE_DAYS or (visiting and pattern.visits.earlier >= ROUTINE_DAYS):
                reading = USUAL
        return readings if reading is readings[_ACTOR] else _with(readings, _ACTOR, reading)


def _earlier_days(table: Table[Days], key: str, age: float, learn: bool) -> int:
    days = table.read[key]
    if learn and days.tick(age):
        table.save(key)
    return days.earlier


def _new_behaviour(details: Details, readings: tuple[Reading, ...]) -> Field | None:
    for role in (_KIND, _PARENT):
        if readings[role].novelty >= _TODAY:
            return dict(details.fields)[role]
    return None


def _key(value: Field) -> str:
    return f"{value.path[-1][1]:x}"


def _surges(pattern: _Pattern, rate: Rate) -> bool:
    if rate.count > LEAST_SURGE:
        usual = rate.usual if rate.earlier >= ROUTINE_DAYS else max(rate.usual, pattern.busiest.usual)
        if is_above(rate.count, usual) and rate.count > pattern.busiest.usual:
            return True
    return is_above(pattern.spread.count, pattern.spread.usual)
