"""Failed logons by origin, whatever the vendor and whichever rule reported them."""

from math import inf
from typing import NamedTuple

from msgspec import Struct

from foundation.history import HOUR, History

_MOST_RULES, _MOST_ACCOUNTS = 8, 32


class Failures(NamedTuple):
    # Failed logons in the current burst, and since the last success. Each counts up to and including this alert.
    burst: int = 0
    since_success: int = 0
    # The different accounts that the origin has failed on without a success.
    accounts: int = 0


NO_FAILURES = Failures()


class _Run(Struct, array_like=True, gc=False):
    last: float = -inf
    # By rule. One attempt often trips several rules, so the highest count stands for the attempts.
    burst: dict[str, int] = {}
    since_success: dict[str, int] = {}
    accounts: list[str] = []


class Logons:
    def __init__(self, history: History) -> None:
        self._runs = history.table("failed logons", _Run)

    def failed(self, origin: str, rule_id: str, now: float, burst_gap: float, account: str = "") -> Failures:
        """A burst ends after `burst_gap` quiet seconds. `account` is the hash of the name that was tried."""
        run = self._runs[origin]
        gap, run.last = abs(now - run.last), now
        for counts, longest_gap in ((run.burst, burst_gap), (run.since_success, HOUR)):
            if gap > longest_gap:
                counts.clear()
            if rule_id in counts or len(counts) < _MOST_RULES:
                counts[rule_id] = counts.get(rule_id, 0) + 1
        if gap > HOUR:
            run.accounts = []
        if account and account not in run.accounts and len(run.accounts) < _MOST_ACCOUNTS:
            run.accounts.append(account)
        return Failures(max(run.burst.values()), max(run.since_success.values()), len(run.accounts))

    def succeeded(self, origin: str, now: float, account: str, is_new: bool, outside: bool) -> Failures:
        """The failures that led up to this success. `is_new` says that the account never came from there before.

        A spray goes on after it has found a password, so a success clears only its own account. But an outside address
        from which people work is an office's router, and all its failures were typos.
        """
        run = self._runs.read[origin]
        if not (run.since_success or run.accounts) or abs(now - run.last) > HOUR:
            return NO_FAILURES
        failures = Failures(0, max(run.since_success.values(), default=0), len(run.accounts) if is_new else 0)
        is_office = outside and not is_new
        run.since_success, run.accounts = {}, [each for each in run.accounts if each != account and not is_office]
        self._runs.save(origin)
        return failures
