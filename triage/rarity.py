"""How unusual an alert was when it was decided, in numbers. They are read back from its stored features."""

from model.features import POSITION, ROLE_NAMES, count_in
from triage.baseline.details import Role
from triage.baseline.values import Novelty
from triage.phrases import counted
from triage.records import Decision

# What is said to be new in each role, the most telling first.
_SUBJECTS = {
    Role.KIND: "",
    Role.COMMAND: "This command",
    Role.OBJECT: "Its target",
    Role.MEMBER: "This member of the group",
    Role.DESTINATION: "This destination",
    Role.ORIGIN: "This source",
    Role.ACTOR: "Such activity by this account",
    Role.PARENT: "This parent of the program",
    Role.OTHER: "A detail of this alert",
    Role.SIGNS: "This form of it",
}
_SEEN = {
    Novelty.NEVER: "never seen {among} in {days}",
    Novelty.TODAY: "first seen earlier that day",
    Novelty.ONE_DAY: "seen on only 1 earlier day",
    Novelty.TWO_DAYS: "seen on only 2 earlier days",
    Novelty.ELSEWHERE: "usual elsewhere, but not here",
}
# Fewer alerts or failed logons than this are not worth a line.
_MANY = 10


def rarity(decision: Decision, hosts: int = 0) -> list[str]:
    """`hosts` is the number of hosts that had reported by then, if that is known."""
    row, lines = decision.features, [_novelty(decision, hosts)]
    if (failures := count_in(row, "failures")) >= _MANY:
        lines.append(f"About {failures:,} logons failed in a row")
    elif (alike := count_in(row, "minutes on host")) >= _MANY:
        lines.append(f"About {alike + 1:,} like it came within minutes")
    return [line for line in lines if line]


def _novelty(decision: Decision, hosts: int) -> str:
    row = decision.features
    if not decision.days:
        return "There is no history yet to compare it with"
    days = counted(decision.days, "day")
    inside = row[POSITION["inside"]]
    if row[POSITION["new place"]] and (row[POSITION["successful logon"]] or not inside):
        place = "inside the network" if inside else "this country or from outside"
        return f"This account had not come from {place} in {days}"
    novelty = {role: row[POSITION[f"{ROLE_NAMES[role]} novelty"]] for role in _SUBJECTS}
    role = max(novelty, key=novelty.__getitem__)
    among = f"on {hosts:,} hosts" if hosts > 1 else "here"
    seen = next((words for least, words in _SEEN.items() if novelty[role] >= least), "").format(among=among, days=days)
    return f"{_SUBJECTS[role]} was {seen}" if seen and _SUBJECTS[role] else seen.capitalize()
