"""Which incidents belong to one story, and which earlier ones had the same activity, host, account or origin."""

from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

from foundation.history import DAY
from triage.records import Incident
from triage.store import Store
from triage.store.incident_keys import IncidentKeys, Key, Outline, Role

# Two incidents further apart than this are not one story.
_STORY_GAP_S = DAY
MOST_IN_A_STORY = 20
# How far the search goes from one incident: for its keys of one role, and for the incidents of one key.
_MOST_KEYS, MOST_EARLIER, _MOST_LATER = 5, 30, 10
# An incident on more hosts than this is a rollout or a scan. Sharing one of its hosts says nothing.
_FEW_HOSTS = 5
# An account or address that this many older incidents also have is part of everyday life, and links nothing.
_EVERYDAY = 10
# These exist on every host, so the same name is not the same account.
_BUILT_IN = {"root", "system", "local service", "network service", "www-data", "nobody"}
# For each role, the roles in which the same value ties another incident to it. An origin or target that is the
# address of another incident's host is how an intruder's move from one host to the next shows.
_TIES = {
    Role.HOST: (Role.HOST, Role.ADDRESS),
    Role.ADDRESS: (Role.ORIGIN, Role.TARGET, Role.HOST),
    Role.ACCOUNT: (Role.ACCOUNT,),
    Role.ORIGIN: (Role.ORIGIN, Role.ADDRESS),
    Role.TARGET: (Role.ADDRESS,),
}
_REMEMBERED = (Role.DEDUP_KEY, Role.HOST, Role.ACCOUNT, Role.ORIGIN, Role.PATTERN)


class Chapter(NamedTuple):
    """An incident of the story, and the key that tied it in."""

    outline: Outline
    tie: Key


class Precedent(NamedTuple):
    """The earlier incidents that share one role with this one."""

    key: Key
    # The latest confirmed threat; otherwise the latest with a verdict; otherwise the latest.
    telling: Outline
    incidents: int


def _is_built_in(key: Key) -> bool:
    return key.role is Role.ACCOUNT and key.value.rpartition("\\")[2].lower() in _BUILT_IN


def _end(outline: Outline) -> float:
    """Exact repeats join an incident for weeks. They must not make it part of every later story on its host."""
    return min(outline.last, outline.first + DAY)


class Related:
    def __init__(self, store: Store) -> None:
        self._keys = IncidentKeys(store)

    def story(self, incident: Incident) -> list[Chapter]:
        """The other incidents of its story, those most closely tied to it first."""
        if incident.recurring:
            return []
        start = Outline(incident.id, incident.first, incident.last, False, False, incident.host_count, "")
        chapters: dict[int, Chapter] = {}
        waiting, searched = deque([start]), set[Key]()
        while waiting and len(chapters) < MOST_IN_A_STORY:
            for chapter in self._tied_to(waiting.popleft(), searched):
                other = chapter.outline
                if other.id != incident.id and other.id not in chapters and len(chapters) < MOST_IN_A_STORY:
                    chapters[other.id] = chapter
                    # What was only listed, or was found harmless, may be part of a story but does not extend it.
                    if other.verdict == "threat" or not (other.listed or other.verdict):
                        waiting.append(other)
        return list(chapters.values())

    def _tied_to(self, one: Outline, searched: set[Key]) -> Iterator[Chapter]:
        for own in self._first_keys(one.id):
            if own.role in (Role.HOST, Role.ADDRESS, Role.TARGET) and one.host_count > _FEW_HOSTS:
                continue
            for key in (Key(role, own.value) for role in _TIES.get(own.role, ())):
                if key in searched:
                    continue
                searched.add(key)
                earlier = self._keys.before(key, one.id, MOST_EARLIER)
                older = sum(_end(other) < one.first - _STORY_GAP_S for other in earlier)
                if older >= _EVERYDAY and key.role not in (Role.HOST, Role.ADDRESS):
                    continue
                near = [*earlier, *self._keys.after(key, one.id, _MOST_LATER)]
                for other in sorted(near, key=lambda other: (other.listed, abs(other.id - one.id))):
                    wide = other.host_count > _FEW_HOSTS and key.role not in (Role.ACCOUNT, Role.ORIGIN)
                    gap = max(other.first - _end(one), one.first - _end(other))
                    if gap <= _STORY_GAP_S and not (wide or other.recurring):
                        yield Chapter(other, key)

    def precedents(self, incident: Incident) -> list[Precedent]:
        """At most one for each role, with confirmed threats first."""
        step, keys = incident.primary_step, self._first_keys(incident.id)
        # The activity is that of the step that names the card. Another step counts only if it was part of a threat.
        keys = [key for key in keys if key.role not in (Role.DEDUP_KEY, Role.PATTERN)]
        keys += [Key(Role.DEDUP_KEY, step.dedup_key), Key(Role.PATTERN, step.pattern)]
        threats = [pair for pair in self._keys.threats_before(incident.id) if not _is_built_in(pair[0])]
        found = []
        for role in _REMEMBERED:
            own = [key for key in keys if key.role is role]
            earlier = [(key, other) for key in own for other in self._keys.before(key, incident.id, MOST_EARLIER)]
            earlier += [(key, other) for key, other in threats if key.role is role and role is not Role.PATTERN]
            if earlier:
                key, telling = max(earlier, key=lambda pair: _weight(pair[1]))
                found.append(Precedent(key, telling, len({other.id for same, other in earlier if same == key})))
        return sorted(found, key=lambda precedent: precedent.telling.verdict != "threat")

    def _first_keys(self, incident: int) -> list[Key]:
        by_role: dict[Role, list[Key]] = {role: [] for role in Role}
        for key in self._keys.of(incident):
            if not _is_built_in(key):
                by_role[key.role].append(key)
        return [key for keys in by_role.values() for key in keys[:_MOST_KEYS]]


def _weight(outline: Outline) -> tuple[bool, bool, int]:
    return outline.verdict == "threat", bool(outline.verdict), outline.id
