"""Search by time, host, account, rule and text."""

import re
from collections.abc import Mapping
from datetime import datetime
from math import inf
from urllib.parse import urlencode

from flask import Blueprint, redirect, render_template, request, url_for
from werkzeug import Response

from foundation.errors import InputError
from triage.console.visit import number_in, visit
from triage.records import Outcome
from triage.store.unmasked_search import Query, UnmaskedSearch, host_records, rule_records

pages = Blueprint("search", __name__)
_A_PAGE, _SEARCH_S, _MOST_WORDS, _LONGEST_TEXT = 50, 0.7, 16, 2000
_FIELDS = ("q", "exact", "host", "account", "rule", "from", "to", "show", "incident")
_OUTCOMES = {"hidden": (Outcome.SUPPRESS,), "forwarded": (Outcome.NOTIFY, Outcome.JOIN, Outcome.LIST)}


def _time(typed: str, label: str, is_end: bool) -> float:
    """In the site's time zone. An end includes the minute or day that it names."""
    if not typed:
        return inf if is_end else -inf
    try:
        moment = datetime.fromisoformat(typed.replace("Z", "+00:00"))
        seconds = moment.replace(tzinfo=moment.tzinfo or visit.parts.config.zone).timestamp()
    except (ValueError, OverflowError):
        raise InputError(f"{label} is not a time. Write it like 2026-03-02 18:00.") from None
    return seconds + is_end * (60 if ":" in typed else 86400)


def _query(typed: Mapping[str, str]) -> Query:
    # What is copied from a card comes with its links defanged.
    store, text = visit.parts.store, typed["q"].replace("[.]", ".").replace("[:]", ":")
    words = [text] if typed["exact"] else [quoted or word for quoted, word in re.findall(r'"([^"]+)"|(\S+)', text)]
    if len(text) > _LONGEST_TEXT or len(words) > _MOST_WORDS:
        raise InputError(f"Search for {_MOST_WORDS} words and {_LONGEST_TEXT:,} characters at most, or quote a phrase.")
    return Query(
        words=tuple(filter(None, words)),
        hosts=host_records(store, name=typed["host"]) if typed["host"] else None,
        rules=rule_records(store, typed["rule"]) if typed["rule"] else None,
        account=typed["account"],
        incident=number_in(typed["incident"]) if typed["incident"] else None,
        outcomes=_OUTCOMES.get(typed["show"], ()),
        start=_time(typed["from"], "From", is_end=False),
        end=_time(typed["to"], "To", is_end=True),
        last_seq=number_in(request.args["before"]) if "before" in request.args else None,
    )


@pages.get("/search")
def search() -> str | Response | tuple[str, int]:
    store, typed = visit.parts.store, {name: request.args.get(name, "").strip() for name in _FIELDS}
    if number := re.fullmatch(r"#([0-9]{1,17})", typed["q"]):
        return redirect(url_for("incidents.show", number=int(number[1])))
    try:
        matches = UnmaskedSearch(store, _query(typed)).newest(_A_PAGE, _SEARCH_S)
    except InputError as error:
        return render_template("search.html", typed=typed, problem=str(error)), 400
    visit.has_searched = True
    given = {name: value for name, value in typed.items() if value}
    return render_template(
        "search.html",
        typed=typed,
        problem="",
        found=visit.whole(matches.numbers),
        ran_out_of_time=matches.next_seq and len(matches.numbers) < _A_PAGE,
        further=matches.next_seq and f"?{urlencode(given | {'before': str(matches.next_seq)})}",
        raw_days=visit.parts.config.retention.raw_days,
    )
