"""Why an alert was decided as it was, in an analyst's words. Worked out on request, off the hot path."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np

from model.bundle import read_bundle
from model.features import POSITION, SIGN_FEATURES, WIDTH
from model.scorer import Scorer
from model.signs import strongest_phrase
from triage.engine.batch import routine_of
from triage.incidents.labels import window_of
from triage.phrases import counted, duration, moment, person
from triage.rarity import rarity
from triage.reasons import Reason, plain_reason
from triage.records import Decision, Excuse, Finding, Grantor, Strength
from triage.store import Store
from wazuh_integration.alert import ORDINARY_PRIOR

_MOST = 3
# In logits: an earlier alert with less effect than this did not move the score.
_LEAST_EFFECT = 0.3


class Reasons:
    def __init__(self, store: Store, show_fields: Sequence[str] = ()) -> None:
        self._store, self._show_fields = store, show_fields
        self._scorer = lru_cache(maxsize=2)(self._load)
        self.of = lru_cache(maxsize=1024)(self._of)

    def _load(self, model: str) -> Scorer:
        return Scorer(read_bundle(self._store.models.files(model) or {}, f"model {model}"), "cpu")

    def _of(self, seq: int) -> tuple[str, ...]:
        """Empty once the alert has left the store."""
        decision = self._store.alerts.get(seq)
        if decision is None:
            return ()
        if not decision.forwarded:
            return (plain_reason(decision.reason), *self._grounds(decision))
        standing = [_sentence(finding, decision) for finding in decision.findings if finding.weight]
        earlier = self._earlier_alerts(decision) if decision.reason == Reason.HIGH_SCORE else []
        facts = [*rarity(decision), *_signs(decision), *earlier]
        if decision.circumstances.core:
            facts.append(f"{decision.circumstances.assets[0]} is a core asset")
        # That it is unfamiliar goes without saying beside any other finding.
        said = [line for line in standing if line != Reason.UNFAMILIAR.sentence] or standing
        return tuple(dict.fromkeys((*said[:_MOST], *facts[:_MOST])))

    def _grounds(self, decision: Decision) -> Iterator[str]:
        """The evidence behind the excuses of a suppressed alert, and what they dropped."""
        for excuse in dict.fromkeys(finding.excuse for finding in decision.findings if finding.excuse):
            if excuse.grantor is Grantor.NOISE_LIST:
                threshold = decision.circumstances.threshold
                yield f"Its score of {decision.score:.2f} is below the threshold of {threshold:.2f}"
            elif excuse.grantor is Grantor.VERDICT:
                yield f"{person(excuse.who)} answered so on {moment(excuse.since)[:10]}"
            elif excuse.grantor is Grantor.HISTORY and excuse.who:
                yield from self._precedent(excuse, decision)
        if dropped := [finding.name for finding in decision.findings if finding.strength > Strength.MINOR]:
            yield f"That excuses its findings: {', '.join(dict.fromkeys(dropped))}"

    def _precedent(self, excuse: Excuse, decision: Decision) -> Iterator[str]:
        hosts = f"{excuse.hosts} or more hosts" if excuse.hosts > 1 else "this host"
        same = "alerts of its kind" if excuse.who == decision.pattern else "the same"
        days, since = counted(excuse.days, "earlier day"), moment(excuse.since)[:10]
        yield f"The site had {same} on {days} and on {hosts}, since {since}"
        if number := self._store.tuning.routine_number(*routine_of(excuse, decision.alert.subject)):
            yield f"It is routine {number}. If it should not be: `wazuh-triage routine reject {number}`"

    def _earlier_alerts(self, decision: Decision) -> list[str]:
        """Take each kind of earlier alert out of the window in turn, and see how far the network's logit falls."""
        scorer = self._scorer(decision.circumstances.model)
        alerts = self._store.alerts.window_of(decision, scorer.window)
        others = {each.alert.rule: each for each in alerts if each.alert.rule != decision.alert.rule}
        windows = [alerts, *([each for each in alerts if each.alert.rule != rule] for rule in others)]
        steps = np.frombuffer(b"".join(window_of(each, scorer.window) for each in windows), np.uint8)
        shaped = steps.reshape(len(windows), scorer.window, WIDTH + 1)
        logits = scorer.logits(shaped, np.full(shaped.shape[:2], ORDINARY_PRIOR, np.float32))
        effects = sorted(zip(logits[0] - logits[1:], others.values(), strict=True), key=lambda pair: -pair[0])
        return [
            f"{duration(decision.alert.time - earlier.alert.time)} after "
            f'"{self._store.alerts.shown(earlier, self._show_fields).description.rstrip(".")}"'
            for effect, earlier in effects[:2]
            if effect >= _LEAST_EFFECT
        ]


def _sentence(finding: Finding, decision: Decision) -> str:
    if finding.name == Reason.HIGH_SCORE:
        return f"Its score of {decision.score:.2f} reaches the threshold of {decision.circumstances.threshold:.2f}"
    sentence = Reason(finding.name).sentence.format(finding.subject)
    if finding.rule_id:
        sentence += f' (Sigma rule "{finding.subject}"{f" by {finding.author}" if finding.author else ""})'
    days = finding.excuse.days if finding.excuse else 0
    return f"{sentence}, but the site had that on {counted(days, 'earlier day')}" if days else sentence


def _signs(decision: Decision) -> list[str]:
    phrase = strongest_phrase(decision.features[POSITION[SIGN_FEATURES[0]] :][: len(SIGN_FEATURES)])
    return [phrase[0].upper() + phrase[1:]] if phrase else []
