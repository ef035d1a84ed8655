"""The network's inputs. Each is one byte, so a stored alert reproduces them exactly.

None names a host, an account, a rule id or a time of day.
"""

from msgspec import Struct

from foundation.history import History
from model.knowledge import KNOWLEDGE
from model.meaning import MEANING, WORDS
from model.rhythm import RHYTHM, count_of
from model.signs import COMMAND_SHAPE, SIGNS
from triage.baseline.details import Role

# Bundles store the names of their features, so these keep the words that they had: "look" stands for the signs, and
# "activity" for the content key.
ROLE_NAMES = {role: role.name.lower() for role in Role} | {Role.SIGNS: "look"}
# For each role: how new its value is, how surprising that is, how much of it is new, and how stable its field is.
SURPRISE = tuple(
    f"{name} {part}" for name in ROLE_NAMES.values() for part in ("novelty", "surprise", "reach", "stability")
)
BASELINE = (
    "routine",
    "surge",
    "new place",
    "site days",
    "rule days",
    "pattern days",
    "pattern days here",
    "activity days",
    "activity hosts",
    "activity days here",
    "actor days",
    "actor days here",
    "network days",
    "spread",
)
# What came before from the same host, actor and origin. Alerts that a site rule hides count too.
RECENT = ("host signs", "host surprise", "actor signs", "actor surprise", "origin signs", "origin surprise", "failures")
EVENT = (
    "has actor",
    "named actor",
    "inside",
    "outside",
    "has command",
    "has object",
    "sensitive",
    "failure",
    "blocked",
    "successful logon",
    "remote logon",
    "adds itself",
    "IPS severity",
)
SIGN_FEATURES = tuple(f"sign {name}" for name in SIGNS)
# Whether the behaviour is new or only a value, and how well the site knows the program and its parent.
NEWS = (
    "new behaviour",
    "new behaviour is expected",
    "new target",
    "argument novelty",
    "settled",
    "off schedule",
    "program days",
    "lineage days",
)
# Stored rows are read by position, so a further feature goes at the end. Bundles and samples of format 2 have these.
SECOND_FEATURES = (*MEANING, *RHYTHM, *SURPRISE, *BASELINE, *RECENT, *EVENT, *SIGN_FEATURES, *COMMAND_SHAPE)
FEATURES = (*SECOND_FEATURES, *KNOWLEDGE, *NEWS)
WIDTH = len(FEATURES)
POSITION = {name: position for position, name in enumerate(FEATURES)}
# What a new network is trained on.
INPUTS = tuple(name for name in FEATURES if name not in WORDS)
# Bundles, stored alerts and samples of format 1 have these.
FIRST_FEATURES = (*MEANING[: MEANING.index(WORDS[-1]) + 1], *RHYTHM)

# A number of days is stored in steps of this size, so it saturates at eight.
DAY_STEP = 32


def count_in(row: bytes, name: str) -> int:
    """The count behind a feature such as `minutes on host`, roughly."""
    return count_of(row[POSITION[name]])


def padded(steps: bytes, length: int) -> bytes:
    """The last `length` steps, with blank ones before a host's first alert."""
    size = length * (WIDTH + 1)
    return steps[-size:].rjust(size, b"\0")


def from_second_format(steps: bytes) -> bytes:
    """Steps that have only `SECOND_FEATURES`, with zeros for the rest."""
    size = len(SECOND_FEATURES)
    each = (steps[start : start + size + 1] for start in range(0, len(steps), size + 1))
    return b"".join(step[:size].ljust(WIDTH, b"\0") + step[size:] for step in each)


class _Window(Struct, array_like=True, gc=False):
    steps: bytes = b""


class Windows:
    """Each host's latest alerts, oldest first. A step is a row of features and one byte that is 1 for a core alert."""

    def __init__(self, history: History) -> None:
        self._windows = history.table("latest steps", _Window, compact=True)

    def push(self, host_key: str, step: bytes, length: int) -> bytes:
        window = self._windows[host_key]
        window.steps = padded(window.steps + step, length)
        return window.steps
