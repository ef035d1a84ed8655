"""Signs and sensitive objects in the fields that fill no role.

Such a field says nothing by being new once it churns. An attack that stands in it must not be routine for that reason.
"""

from functools import lru_cache

from model.signs import signs_in
from rules.sensitive import is_sensitive_name
from triage.baseline.gist import Gist
from wazuh_integration.event import Family


def with_other_fields(gist: Gist, grades: bytes, is_sensitive: bool) -> tuple[bytes, bool]:
    """Adds to the signs and the sensitivity that the roles have given."""
    if gist.event.family is not Family.WINDOWS and not gist.facts.posture:
        for _, value in gist.others:
            found, sensitive_name = _look(value)
            is_sensitive = is_sensitive or sensitive_name
            if found[0]:
                grades = bytes(map(max, grades, found))
    return grades, is_sensitive


@lru_cache(maxsize=8192)
def _look(value: str) -> tuple[bytes, bool]:
    return signs_in(value), is_sensitive_name(value)
