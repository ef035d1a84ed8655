"""Whether the network has grounds to judge an alert.

It has only for a kind of alert that it was trained on, and up to about three times the rate at which it saw it. A
failed logon that training knew as a stray typo says nothing about a thousand of them.
"""

from collections.abc import Mapping

from model.features import FEATURES, meaning
from wazuh_integration.alert import Rule

MINUTES, HOUR = FEATURES.index("minutes on host"), FEATURES.index("hour on host")
# Counts are stored as logarithms, so this is a factor of three.
_MARGIN = 33


def has_grounds(grounds: Mapping[str, tuple[int, int]], rule: Rule, row: bytes) -> bool:
    highest = grounds.get(meaning(rule)[0])
    return highest is not None and row[MINUTES] <= highest[0] + _MARGIN and row[HOUR] <= highest[1] + _MARGIN
