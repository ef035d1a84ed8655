"""How long cards, clicks and the queue take on 90 days of a 1,500-host site. Its alerts and incidents are synthetic."""

import gc
import random
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from msgspec import structs

from benchmarks.tables import arguments, print_machine, print_table
from foundation.history import DAY
from slack_bot.blocks import card_payload, home_view
from slack_bot.cards import Cards
from slack_bot.handlers.home import home_tab
from slack_bot.handlers.queue_views import QueueViews
from slack_bot.handlers.search import Search
from tests.desk import Desk, act, made_incident
from tests.slack_stand_in import StandIn
from tests.support import T0, pc, trifle
from triage.incidents.life_cycle import state_of
from triage.records import Incident, Priority
from triage.scenarios.alerts import raised
from triage.store import Store

_HOSTS, _CARDS_A_DAY, _LISTED_A_DAY, _OPEN, _ALERTS = 1500, 50, 450, 1000, 30_000


def _incidents(days: int, rng: random.Random) -> Iterator[Incident]:
    """A few hosts, accounts, origins and activities are in very many incidents, which is the hard case."""

    def skewed(count: int) -> int:
        return int(count ** rng.random())

    a_day = _CARDS_A_DAY + _LISTED_A_DAY
    for number in range(1, days * a_day + 1):
        host, listed = skewed(_HOSTS), rng.randrange(a_day) >= _CARDS_A_DAY
        incident = made_incident(
            number,
            host=f"pc-{host}",
            first=T0 + number * DAY / a_day,
            address=f"10.30.{host // 250}.{host % 250}",
            account=f"user{skewed(3000)}",
            source=f"10.30.0.{skewed(250)}",
            activity=f"activity {skewed(800)}",
            listed=listed,
            priority=Priority.UNFAMILIAR if listed else rng.choice([Priority.SCORED, Priority.URGENT]),
        )
        incident.steps[0].seq = rng.randrange(1, _ALERTS)
        for _ in range(0 if listed else rng.choice([0, 0, 2, 5, 20])):
            activity = f"activity {skewed(800)}"
            incident.steps.append(structs.replace(incident.steps[0], pattern=activity, dedup_key=activity))
        yield incident


def _answer(store: Store, cards: list[Incident], rng: random.Random) -> None:
    """Every card is taken. All but `_OPEN` are then finished, one in forty as a threat."""
    for position, incident in enumerate(cards):
        kinds = ["take", "note"]
        if position < len(cards) - _OPEN:
            kinds += ["threat", "resolve"] if rng.random() < 1 / 40 else ["false_alarm"]
        for kind in kinds:
            act(store, incident.id, kind, f"U{rng.randrange(6)}", "Looked at it", incident.first)


def _timed(calls: list[Callable[[], object]]) -> tuple[str, str]:
    times = []
    for call in calls:
        began = time.process_time()
        call()
        times.append((time.process_time() - began) * 1000)
    return f"{median(times):,.1f}", f"{max(times):,.1f}"


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--days", type=int, default=90)
    days, rng = parser.parse_args().days, random.Random(0)
    print_machine()
    with TemporaryDirectory() as folder:
        slack = StandIn()
        site, incidents, now = Desk(Path(folder), slack), list(_incidents(days, rng)), T0 + days * DAY
        # A card looks up the alerts around its own, and counts the site's hosts.
        site.feed(raised(trifle(n % 7), pc(n % _HOSTS), T0 + n / 10) for n in range(_ALERTS))
        for table in ("incidents", "outbox"):
            site.store.write(f"DELETE FROM {table}")
        store, cards = site.store, [incident for incident in incidents if not incident.listed]
        # The service does not hold all incidents in memory, so its collector would not have to walk them.
        gc.freeze()
        saves = [lambda n=n: store.incidents.save(incidents[n : n + 100], now) for n in range(0, len(incidents), 100)]
        saving = _timed(saves)
        _answer(store, cards, rng)
        print(f"{len(incidents):,} incidents, {len(cards):,} of them with a card, {store.actions.count():,} actions")

        def views() -> QueueViews:
            return QueueViews(site.config, store, now)

        def without_the_index() -> object:
            return [state_of(each, store.actions.about(each.id), now) for each in store.incidents.since()]

        drawing = Cards(site.config, store, site.site)
        drawn = [card_payload(drawing.draw(each), clicks=True) | {"ts": "1.1"} for each in cards[-330:-300]]

        def clicks(label: str) -> list[Callable[[], object]]:
            """Each with the handler's calls to a local stand-in for Slack."""
            return [lambda card=card: slack.click(card, label) for card in drawn]

        rows = {
            "A card with its thread, for the last 300 cards": [lambda i=i: drawing.draw(i) for i in cards[-300:]],
            **{f"A click on {label}": clicks(label) for label in ("Details", "Add a note", "False alarm", "Threat")},
            f"The queue in the Home tab, with {_OPEN:,} open": [lambda: home_view(home_tab(views().open()))] * 10,
            "The handover": [lambda: views().handover()] * 10,
            "The incidents of the busiest host": [lambda: views().of_host("pc-1")] * 10,
            "A search of all incidents": [lambda: Search(store, (), ["user2999"], False).results(10)] * 3,
            "Baseline: the queue from reading every incident": [without_the_index],
        }
        results = [(name, *_timed(calls)) for name, calls in rows.items()]
        print_table(["CPU time", "Median (ms)", "Slowest (ms)"], [*results, ("Saving 100 new incidents", *saving)])
        slack.close()


if __name__ == "__main__":
    main()
