"""The site's rules from all three sources: the rules file, approvals in Slack, and maintenance silences."""

from dataclasses import replace

from rules.enrichment import Knowledge
from rules.match_keys import Reading
from rules.matching import compile_match
from rules.suppression import Rulebook, RuleText, SiteRule, compile_rule
from triage.incidents.threats import ThreatGuard
from triage.store import Store
from triage.store.silences import Silence, Silences
from triage.store.tuning import HASH_KEY
from wazuh_integration.parser import Parser


def _silence_rule(silence: Silence) -> SiteRule:
    # Otherwise one threat on a host would rule out every later silence there. No silence excuses a current one.
    text = RuleText(
        silence.name,
        "suppress",
        silence.match,
        owner=silence.author,
        reason=silence.reason,
        allow_threats=True,
        spares_floors=True,
    )
    match = compile_match(silence.match, reading=Reading.NARROW)
    return SiteRule(text, match, schedule=None, last_day=None, ends=silence.ends, starts=silence.starts)


class RulesInForce:
    """For one state and one version of the site's files. It is not safe to use from several threads at once."""

    def __init__(self, store: Store, file_rules: list[SiteRule], knowledge: Knowledge, parser: Parser) -> None:
        self.guard = ThreatGuard(knowledge, parser)
        self._hash_key = HASH_KEY.read(store)
        self._from_file = [
            replace(rule, match=compile_rule(rule.text, self._hash_key).match) if rule.match.lacks_hash_key else rule
            for rule in file_rules
        ]
        self._approved: dict[int, SiteRule] = {}
        self._silences: dict[int, SiteRule] = {}
        self._revision = -1
        # The pipeline reads its rulebook without a lock, so only the pipeline's own call may change it.
        self._rulebook: Rulebook | None = None
        self._not_yet_in_rulebook: list[tuple[SiteRule | None, SiteRule | None]] = []
        for rule in self._from_file:
            self.guard.add(rule)

    @property
    def rules(self) -> list[SiteRule]:
        """Blocked rules are among them, and silences are not."""
        return [*self._from_file, *self._approved.values()]

    def catch_up(self, store: Store) -> None:
        """Takes up the drafts and silences that have changed."""
        if (revision := store.tuning.revision()) == self._revision:
            return
        for draft in store.tuning.drafts_changed_since(self._revision):
            is_approved = draft.state == "approved"
            self._replace(self._approved, draft.id, draft.compiled(self._hash_key) if is_approved else None)
        for silence in Silences(store).changed_since(self._revision):
            self._replace(self._silences, silence.id, _silence_rule(silence))
        self._revision = revision

    def _replace(self, rules: dict[int, SiteRule], number: int, new: SiteRule | None) -> None:
        if old := rules.pop(number, None):
            self.guard.remove(old)
        if new:
            rules[number] = new
            self.guard.add(new)
        if self._rulebook:
            self._not_yet_in_rulebook.append((old, new))

    def rulebook(self) -> Rulebook:
        """Returns the same object each time, changed in place."""
        if self._rulebook is None:
            self._rulebook = Rulebook([*self.rules, *self._silences.values()], self.guard.blocked)
        for old, new in self._not_yet_in_rulebook:
            if old:
                self._rulebook.remove(old)
            if new:
                self._rulebook.add(new)
        self._not_yet_in_rulebook.clear()
        return self._rulebook
