"""Plays the library's attacks that no retrained model may lose.

They are played on a fresh host and on each host where analysts have cleared alerts of the same rules, by the account
and from the address that were cleared there. That is where verdicts could have made the model blind.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import product

from foundation.history import DAY, HOUR
from model.scorer import Scorer
from triage.config import Config
from triage.engine.pipeline import Pipeline, batches
from triage.engine.site import Site
from triage.scenarios.library import Attack, Target, alerts_of, attacks, on_host
from triage.store import scratch_store
from wazuh_integration.alert import Alert, Host, HostKind
from wazuh_integration.parser import parse

_START = 1_700_000_000
_MOST_HOSTS = 20
_FRESH = Target(Host("99999/guard-host", "guard-host", "192.0.2.99"), "intruder", inside="10.0.0.9")


def _guard_cases() -> list[Attack]:
    return [attack for attack in attacks() if attack.guards]


def _targets(cleared: Iterable[Alert]) -> list[Target]:
    rules = {alert.rule for attack in _guard_cases() for alert in attack.alerts}
    # None of the attacks is on a cloud service.
    counts = Counter(
        Target(alert.host, alert.account or _FRESH.account, _FRESH.inside, outside=alert.source or _FRESH.outside)
        for alert in cleared
        if alert.rule.id in rules and alert.host.kind is not HostKind.TENANT
    )
    return [_FRESH, *(target for target, _ in counts.most_common(_MOST_HOSTS))]


def _played(targets: list[Target]) -> Iterator[tuple[str, bytes]]:
    for number, (target, attack) in enumerate(product(targets, _guard_cases())):
        # Days apart, so that none primes another, and at ever different hours.
        for line in alerts_of(attack, target, _START + number * (2 * DAY + 5 * HOUR)):
            yield f"{attack.name} on {target.host.name}", on_host(parse(line), target.host)


def lost_guard_cases(
    config: Config, baseline_key: bytes, current: Scorer, candidate: Scorer, cleared: Iterable[Alert]
) -> list[str]:
    """Those that reach the threshold with the current model, and not with the candidate. Only the score counts."""
    names, lines = zip(*_played(_targets(cleared)), strict=True)
    bare = Config(threshold=config.threshold)

    def caught(scorer: Scorer) -> set[str]:
        with scratch_store(baseline_key) as store:
            pipeline = Pipeline(bare, store, Site(bare), scorer, keeps_raw=False)
            made = [decision for batch in batches(lines) for decision in pipeline.process(batch).decisions]
        return {name for name, each in zip(names, made, strict=True) if each.score >= each.circumstances.threshold}

    return sorted(caught(current) - caught(candidate))
