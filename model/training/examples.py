"""From labelled traces to the windows that training draws on."""

import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from foundation.history import History
from model.bundle import REHEARSAL, Bundle
from model.features import FIRST_FEATURES, POSITION, WIDTH
from model.noise_list import HOUR, MINUTES
from model.observer import Observer, Sighting
from model.training.scenarios import THREAT, UNKNOWN, Trace, variants
from triage.baseline.values import Novelty

_PER_GROUP = {"as recorded": 600, "quiet": 60, "moved": 200, "early": 16, "alone": 8, "cut short": 60}
# Routine alerts are easy and plentiful, so fewer of them are drawn and each weighs less.
_ROUTINE_SHARE = 0.15
# The kind of an alert with details says how new they are. A plain alert's kind is the bare key.
_ROUTINE, _SEEN, _NEW = " routine", " seen", " new"


@dataclass(frozen=True)
class Examples:
    """One entry for each window. A group is one kind of alert with one label, and for threats one attack step."""

    windows: NDArray[np.uint8]  # N T F
    threat: NDArray[np.bool_]
    kind: NDArray[np.str_]
    step: NDArray[np.str_]
    # How many recorded alerts the window stands for; zero in a variant.
    stands_for: NDArray[np.float64]
    network: NDArray[np.str_]

    def __len__(self) -> int:
        return len(self.threat)

    def take(self, rows: NDArray[np.bool_] | NDArray[np.intp]) -> "Examples":
        return Examples(*(column[rows] for column in vars(self).values()))

    @staticmethod
    def join(parts: Sequence["Examples"]) -> "Examples":
        return Examples(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))

    def groups(self) -> NDArray[np.intp]:
        return np.unique(np.char.add(np.char.add(self.network, self.kind), self.step), return_inverse=True)[1]

    def weights(self) -> NDArray[np.float64]:
        """Half for each label and, within each network, nearly even among groups: one scan is most of
        all the data."""
        groups, kinds = self.groups(), np.unique(self.kind, return_inverse=True)[1]
        threats, false_alarms = (
            np.bincount(kinds, self.stands_for * label)[kinds] + 1 for label in (self.threat, ~self.threat)
        )
        # Some threats are everyday chatter that an attack happened to cause. At full weight they would teach the
        # network to forward that chatter, of which a small share is many cards.
        new, routine = np.char.endswith(self.kind, _NEW), np.char.endswith(self.kind, _ROUTINE)
        plausibility = np.where(new, 1, np.sqrt(np.minimum(10 * threats / false_alarms, 1)))
        weights: NDArray[np.float64] = np.where(self.threat, plausibility, false_alarms**0.1)
        weights *= np.bincount(groups)[groups] ** np.where(new & ~self.threat, -0.3, -0.7)
        weights *= np.where(routine, _ROUTINE_SHARE, 1)
        networks = np.unique(self.network, return_inverse=True)[1]
        parts = 2 * networks + self.threat
        # A large network has more of a say than a small one, most of all in what noise is.
        volume = np.bincount(networks, self.stands_for * ~self.threat)[networks] + 1
        weights *= volume ** np.where(self.threat, 0.25, 0.5) / np.bincount(parts, weights)[parts]
        for label in (self.threat, ~self.threat):
            weights[label] /= 2 * weights[label].sum()
        return weights

    def noise_list(self) -> dict[str, tuple[int, int]]:
        """The plain kinds that were false alarms in more than one network, with the highest counts that they had."""
        noise, listed = ~self.threat & (self.stands_for > 0), {}
        needed = min(len(np.unique(self.network)), 2)
        for kind in np.unique(self.kind[noise & (np.char.find(self.kind, " ") < 0)]):
            own = self.kind == kind
            if len(np.unique(self.network[own & noise])) >= needed:
                minutes, hour = self.windows[own, -1][:, [MINUTES, HOUR]].max(0)
                listed[str(kind)] = int(minutes), int(hour)
        return listed


def examples_from(trace: Trace, window: int, network: str, seed: int = 0) -> Examples:
    rng = np.random.default_rng(seed)
    return Examples.join([_sample(*each, window, network, rng) for each in variants(trace, random.Random(seed))])


def _sample(form: str, trace: Trace, window: int, network: str, rng: np.random.Generator) -> Examples:
    sightings = (Sighting(each.profile, each.stream, each.subject, each.time, each.knowledge) for each in trace)
    # Row 0 is the padding that comes before a host's first alert.
    table, before = bytearray(WIDTH), [0]
    latest: dict[str, int] = {}
    groups: dict[tuple[str, str], list[int]] = defaultdict(list)
    for number, (event, seen) in enumerate(zip(trace, Observer(History()).observe(sightings), strict=True), 1):
        profile = event.profile
        table += seen.features
        before.append(latest.get(event.stream, 0))
        latest[event.stream] = number
        if event.label != UNKNOWN:
            kind, match = profile.kind, seen.baseline
            if not profile.plain or (profile.details.actor and match.pattern_days and not match.known):
                kind += _ROUTINE if match.routine else _NEW if max(match.readings).novelty == Novelty.NEVER else _SEEN
            groups[kind, (event.step or "attack") if event.label == THREAT else ""].append(number)
    rows, earlier = np.frombuffer(table, np.uint8).reshape(-1, WIDTH), np.array(before)

    chosen: list[int] = []
    names: list[tuple[str, str]] = []
    stands_for: list[float] = []
    for name, members in groups.items():
        # Even sampling would miss the few alerts that open a burst, and those are the hard ones.
        onset = np.exp(-rows[members, POSITION["hour on host"]].astype(float) / 30)
        wanted = _PER_GROUP[form] * (_ROUTINE_SHARE if name[0].endswith((_ROUTINE, _SEEN)) else 1)
        chance = np.minimum((0.5 / len(members) + 0.5 * onset / onset.sum()) * wanted, 1)
        drawn = rng.random(len(members)) < chance
        chosen += np.array(members)[drawn].tolist()
        names += [name] * int(drawn.sum())
        stands_for += ((form == "as recorded") / chance[drawn]).tolist()

    columns = [np.array(chosen, np.intp)]
    for _ in range(window - 1):
        columns.insert(0, earlier[columns[0]])
    kind_of, step = np.array(names, str).reshape(-1, 2).T
    windows = rows[np.stack(columns, 1)]
    return Examples(windows, step != "", kind_of, step, np.array(stands_for), np.full(len(chosen), network))


def rehearsed(bundle: Bundle) -> Examples:
    """The training windows that a bundle keeps, so that retraining does not forget them."""
    columns = bundle.arrays(REHEARSAL)
    if bundle.manifest.format == 1:
        wide = np.zeros((*columns["windows"].shape[:2], WIDTH), np.uint8)
        wide[..., [POSITION[name] for name in FIRST_FEATURES]] = columns["windows"]
        columns |= {"windows": wide, "network": np.full(len(wide), "")}
    columns["windows"] = np.pad(columns["windows"], ((0, 0), (0, 0), (0, WIDTH - columns["windows"].shape[2])))
    return Examples(**columns)
