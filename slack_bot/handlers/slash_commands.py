"""The /triage command. Buttons that turn pages and the Home tab show the same views."""

import json
import time
from datetime import timezone, tzinfo

from foundation.errors import InputError
from slack_bot.handlers.alert_views import AlertViews
from slack_bot.handlers.approvals import approval_buttons
from slack_bot.handlers.incident_view import IncidentView
from slack_bot.handlers.queue_views import QueueViews
from slack_bot.handlers.silences import silence_lines
from triage.config import Config
from triage.engine.site import Site
from triage.messages import Button, Item, Message, Request
from triage.phrases import counted, moment
from triage.reports.hidden import hidden_message
from triage.store import Store
from triage.store.health import stored_problems

_MOST_RULES, _LONGEST_NAME = 20, 200
_USAGE = (
    "open: the incidents that are not closed, the most urgent first",
    "mine: those that you own",
    "handover: what the next shift must know",
    "incident N: one incident, with its story and its history",
    "notes N: all the notes of one incident",
    "host NAME, account NAME: every incident of a host, address or account",
    "search WORDS: alerts by anything that a card shows. Start with `suppressed` for suppressed alerts only.",
    "why ALERT_ID: the decision as it was made",
    "hidden: what was suppressed in the last day. Also `hidden 7`, and `hidden 2026-03-01 to 2026-03-07`.",
    "rules: the rules in force, and those waiting for a lead",
    "silence host NAME 2h REASON: a lead silences a host for maintenance. Also `asset NAME`, and `until 18:00`.",
    "silences: the silences in force",
    "console: a private link that signs you in to the console",
    "status: totals and health",
)
_HELP = Message("/triage takes one of these", (Item("\n".join(f"• {line}" for line in _USAGE)),))


def rule_lines(store: Store | None, site: Site, now: float, zone: tzinfo = timezone.utc) -> dict[str, str]:
    """A line for each rule, by its id."""
    hits, blocked = store.tuning.hits() if store else {}, site.blocked(store) if store else {}
    lines = {}
    for rule in site.all_rules(store):
        count, last = hits.get(rule.id, (0, 0))
        use = f"{counted(count, 'hit')}, the last at {moment(last, zone)}" if count else "no hits"
        end = f"{'expired' if rule.ends <= now else 'expires'} {rule.last_day}" if rule.last_day else "no expiry"
        block = "; BLOCKED, as it would hide a confirmed threat" if rule.id in blocked else ""
        lines[rule.id] = f"{rule.id}: {rule.text.action}, by {rule.text.owner or 'no owner'}; {end}; {use}{block}"
    return lines


class Commands:
    def __init__(self, config: Config, store: Store, site: Site) -> None:
        self._config, self._store, self._site = config, store, site
        self._incident, alerts = IncidentView(config, store, site), AlertViews(config, store)
        self.why, self.search = alerts.why, alerts.search

    def answer(self, request: Request) -> Message:
        return self.view(request.action, request.value, request.user)

    def view(self, word: str, rest: str, user: str, page: int = 0) -> Message:
        """The answer to `/triage WORD REST`."""
        lists = QueueViews(self._config, self._store, time.time())
        name = rest.strip("`'\"“” ").replace("[.]", ".")[:_LONGEST_NAME]
        match word:
            case "open":
                return lists.open(page)
            case "mine":
                return lists.owned_by(user, page)
            case "handover":
                return lists.handover()
            case "incident" | "notes" if name:
                return self._about_incident(word, name.lstrip("#"), page)
            case "host" if name:
                return lists.of_host(name, page)
            case "account" if name:
                return lists.of_account(name, page)
            case "search" if name:
                return self.search(rest.split())
            case "why" if name:
                return self.why(name)
            case "hidden":
                return self._hidden(rest)
            case "rules":
                return self.rules()
            case "status":
                return self.status()
        return _HELP

    def _about_incident(self, word: str, number: str, page: int) -> Message:
        is_number = number.isascii() and number.isdigit() and len(number) < 18
        incident = self._store.incidents.get(int(number)) if is_number else None
        if incident is None:
            return Message("No stored incident has that number. `/triage open` lists the open ones.")
        return self._incident.notes(incident, page) if word == "notes" else self._incident.details(incident)

    def _hidden(self, period: str) -> Message:
        try:
            return hidden_message(self._config, self._store, period, time.time())
        except InputError:  # Its words are about the shell's options.
            return Message("That is not a period. Write a number of days, a date, or `2026-03-01 to 2026-03-07`.")

    def status(self) -> Message:
        totals = ", ".join(f"{count:,} {name}" for name, count in self._store.totals().items())
        problems = stored_problems(self._store)
        return Message(
            "wazuh-triage has a problem" if problems else "wazuh-triage is healthy",
            tuple(map(Item, [totals, *problems])),
        )

    def rules(self) -> Message:
        drafts = self._store.tuning.drafts()
        revoke = {
            draft.rule.id: (Button("Revoke", "revoke", str(draft.id)),) for draft in drafts if draft.state == "approved"
        }
        items = [
            Item(
                f"{draft.rule.id}: proposed by {draft.author}; {draft.rule.reason}; {json.dumps(draft.rule.match)}",
                approval_buttons(draft.id),
            )
            for draft in drafts
            if draft.state == "proposed"
        ]
        lines = rule_lines(self._store, self._site, time.time(), self._config.zone)
        items += [Item(line, revoke.get(name, ())) for name, line in reversed(lines.items())]
        rest = ". `wazuh-triage rules list` shows them all" if len(items) > _MOST_RULES else ""
        silences = len(silence_lines(self._store, self._config, time.time()))
        last = [Item(f"`/triage silences` shows {counted(silences, 'maintenance silence')}.")] if silences else []
        return Message(f"{counted(len(items), 'rule')}{rest}", (*items[:_MOST_RULES], *last))
