"""The answers about single alerts: why one was decided as it was, and which ones match a search."""

from collections.abc import Sequence

from slack_bot.handlers.search import Found, Search, found_of
from triage.config import Config
from triage.engine.explain import Reasons
from triage.incidents.actions import Origin
from triage.messages import Item, Message
from triage.phrases import moment, one_line
from triage.records import Decision
from triage.store import Store
from triage.summaries.buttons import details_button, missed_threat_button
from triage.summaries.evidence import evidence
from triage.summaries.headline import sentence

_MOST_MATCHES, _MOST_WORDS, _MOST_WITH_ONE_ID = 10, 8, 5


class AlertViews:
    def __init__(self, config: Config, store: Store) -> None:
        self._config, self._store = config, store
        self._reasons = Reasons(store, config.show_fields)

    def why(self, alert_id: str) -> Message:
        decisions = self._store.alerts.with_id(alert_id, _MOST_WITH_ONE_ID)
        if not decisions:
            return Message("No stored alert has that id. Copy it whole from a card or from Wazuh.")
        title = "The decision as it was made" if len(decisions) == 1 else "Several alerts share this id. The latest:"
        return Message(title, tuple(map(self._explained, decisions)))

    def search(self, words: Sequence[str]) -> Message:
        """A first word `suppressed` leaves out the alerts that were forwarded."""
        suppressed = words[0].lower() == "suppressed"
        wanted = [bare for word in words[suppressed:] if (bare := word.strip("`'\"“”"))][:_MOST_WORDS]
        found, more = Search(self._store, self._config.show_fields, wanted, suppressed).results(_MOST_MATCHES)
        if not found:
            return Message("No stored alert matches. Search sees only what a card would show.")
        last = (Item("There are more matches. Add a word to narrow the search."),) if more else ()
        return Message("The latest match of each rule, host and account", (*map(self._line, found), *last))

    def _explained(self, decision: Decision) -> Item:
        line, made = self._line(found_of(self._store, decision, self._config.show_fields)), decision.circumstances
        facts = [
            f"verdict {decision.verdict}, reason {decision.reason}, score {decision.score:.3f}, "
            f"prior {decision.prior} (the weight of its asset)",
            f"threshold {made.threshold}, model {made.model}, kind {made.kind}, "
            f"assets {', '.join(made.assets) or 'none'}",
        ]
        reasons = (f"Why: {reason}" for reason in self._reasons.of(decision.seq))
        return Item("\n".join([line.text, *facts, *reasons]), line.buttons)

    def _line(self, found: Found) -> Item:
        shown = found.shown
        said = sentence(shown, ())
        what = f"{moment(shown.time, self._config.zone)}, {said}"
        # Search also matches Wazuh's description, so that is shown even where it says little.
        description = () if shown.description.rstrip(". ") in said else (one_line(shown.description),)
        detail = "".join(f"\n{line}" for line in (*evidence(shown, said), *description))
        if found.incident is None:
            text = f"{what}: suppressed ({found.reason}). Id {shown.id}{detail}"
            return Item(text, (missed_threat_button(found.seq, Origin.SEARCH),))
        text = f"{what}: forwarded in incident {found.incident}. Id {shown.id}{detail}"
        return Item(text, (details_button(found.incident),))
