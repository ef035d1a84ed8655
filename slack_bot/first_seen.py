"""Draws the pages of the daily "First seen" list: what is new at the site, and scored too low for a card."""

import json
from datetime import date, datetime

from triage.config import Config
from triage.messages import Button, Item, Message
from triage.phrases import counted, one_line
from triage.records import Finding, Incident
from triage.store import Store
from triage.store.first_seen import Page
from triage.summaries.deeds import deed_of
from triage.summaries.evidence import evidence
from triage.summaries.findings import ranked_steps, rule_credits
from triage.summaries.headline import with_other_hosts

# In bytes of JSON. A full page of such lines, each with its button, stays within Slack's limit for a message.
_LONGEST_LINE = 280


def open_button(incident: int) -> Button:
    return Button("Open", "open", str(incident))


def fitted(*lines: str) -> str:
    """Each is cut by itself, so that a long headline cannot push out the author of a rule."""
    return "\n".join(map(_fitted, lines))


def _fitted(line: str) -> str:
    """On one line, and short enough for a full page whatever characters it holds."""
    whole = line = one_line(line)
    while len(json.dumps(line)) > _LONGEST_LINE:
        line = line[: len(line) * 9 // 10]
    return line if line == whole else f"{line}…"


def _line(store: Store, incident: Incident, day: str, config: Config) -> str:
    """It shows the gravest of what is new that day. It has no count of alerts, so that a repeat needs no edit."""
    new, steps = store.outbox.first_seen.new_alerts(incident.id, day), ranked_steps(incident)
    findings: tuple[Finding, ...] = ()
    step = next((step for step in steps if step.seq in new), None)
    if step is None and new and (decision := store.alerts.get(new[0])):
        shown = store.alerts.shown(decision, config.show_fields)
    else:
        shown, findings = (step or steps[0]).shown, (step or steps[0]).findings
    local = datetime.fromtimestamp(shown.time, config.zone)
    when = f"{local:%H:%M}" if local.date().isoformat() == day else f"{local.day} {local:%b %H:%M}"
    others = f", {len(new):,} new things" if len(new) > incident.host_count else ""
    said = deed_of(shown, findings).on(with_other_hosts(shown.host, incident.host_count))
    line = " · ".join([f"Incident {incident.id}, {when}{others}: {said}", *evidence(shown, said)[:1]])
    return fitted(line, *rule_credits(findings)[:1])


def _title(store: Store, page: Page) -> str:
    day = date.fromisoformat(page.day)
    name = f"{day:%A} {day.day} {day:%B}"
    if page.number:
        return f"More from the list of {name}, page {page.number + 1}"
    lines = store.outbox.first_seen.lines_on_its_day(page)
    rest = lines - len(store.outbox.first_seen.incidents_on(page.id))
    title = f"First seen on {name}: {counted(lines, 'new thing')} that scored low, the gravest first."
    return f"{title} Another {rest:,} can be opened from the thread." if rest else title


def draw_page(store: Store, page: Page, config: Config) -> Message:
    items = []
    for incident in filter(None, map(store.incidents.get, store.outbox.first_seen.incidents_on(page.id))):
        line = _line(store, incident, page.day, config)
        opened = store.outbox.has_opened(incident.id)
        items.append(Item(f"Now has a card: {line}") if opened else Item(line, (open_button(incident.id),)))
    return Message(_title(store, page), tuple(items))


def bare_page(store: Store, page: Page) -> Message:
    """With nothing from any alert, for when the page cannot be drawn or Slack refuses it."""
    numbers = store.outbox.first_seen.incidents_on(page.id)
    return Message(_title(store, page), tuple(Item(f"Incident {number}", (open_button(number),)) for number in numbers))
