"""The Flask application: its pages, its headers, and how it writes text and errors."""

import logging
import re
import secrets
import sqlite3
from datetime import datetime
from typing import Any

import jinja2
from flask import Flask, g, render_template
from markupsafe import Markup
from werkzeug import Response
from werkzeug.exceptions import HTTPException
from werkzeug.routing import IntegerConverter

from foundation.errors import InputError
from triage.console import evidence
from triage.console.access import Access
from triage.console.pages import alerts, ask, hidden, incidents, profiles, responses, review, rules, search
from triage.console.parts import Parts
from triage.incidents.actions import Refusal
from triage.phrases import VERDICT_NAMES, counted, duration, minute, moment, some
from triage.reasons import plain_reason

log = logging.getLogger(__name__)
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; "
    "form-action 'self'; frame-ancestors 'none'; base-uri 'none'",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
    "Referrer-Policy": "no-referrer",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}
# Characters that hide or reorder text, and halves of a character, which cannot be encoded.
_UNSEEN = re.compile(
    "[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\xad\u061c\u200b-\u200f\u2028-\u202e\u2060-\u2069\ud800-\udfff\ufeff]"
)
_TITLES = {400: "That cannot be done", 403: "No access", 404: "Not found", 503: "Please try again"}


class _Number(IntegerConverter):
    """SQLite has no larger ones."""

    regex = r"[0-9]{1,17}"


def _visible(value: Any) -> Any:
    """Alerts are written by attackers, so a character that would hide something is spelt out."""
    if isinstance(value, str) and not isinstance(value, Markup):
        return _UNSEEN.sub(lambda found: f"‹U+{ord(found[0]):04X}›", value)
    return value


def create_app(parts: Parts) -> Flask:
    app, zone = Flask(__name__), parts.config.zone
    app.config.update(MAX_FORM_MEMORY_SIZE=1_000_000, PROPAGATE_EXCEPTIONS=False)
    app.url_map.converters["number"] = _Number
    app.jinja_options = {
        "undefined": jinja2.StrictUndefined,
        "finalize": _visible,
        "trim_blocks": True,
        "lstrip_blocks": True,
    }
    app.jinja_env.filters |= {
        "number": "{:,}".format,
        "counted": counted,
        "duration": duration,
        "some": some,
        "reason": plain_reason,
        "minute": lambda time: minute(time, zone).rpartition(" ")[0],
        "moment": lambda time: moment(time, zone),
        "clock": lambda time: f"{datetime.fromtimestamp(time, zone):%H:%M:%S}",
        "day": lambda time: minute(time, zone).rsplit(" ", 2)[0],
    }
    app.jinja_env.globals |= {
        "evidence": evidence,
        "zone": zone.key,
        "synthetic": parts.synthetic,
        "verdict_names": VERDICT_NAMES,
        "new_form_id": lambda: secrets.token_hex(8),
    }
    # Flask runs these in reverse, so the headers are set last.
    app.after_request(_with_headers)
    Access(app, parts)
    for module in (incidents, responses, ask, alerts, profiles, search, review, hidden, rules):
        app.register_blueprint(module.pages)
    app.register_error_handler(Exception, _error_page)
    return app


def _with_headers(response: Response) -> Response:
    response.headers.update(_HEADERS)
    # No page with patient data may stay behind on the analyst's disk.
    response.headers.setdefault("Cache-Control", "no-store")
    return response


def _error_page(error: Exception) -> tuple[str, int, dict[str, str]]:
    error = getattr(error, "original_exception", None) or error
    if isinstance(error, HTTPException):
        status, text = error.code or 500, error.description or ""
    elif isinstance(error, Refusal | InputError):
        status, text = 400, str(error)
    elif isinstance(error, sqlite3.OperationalError):
        log.error("The console cannot use the state: %s", error)
        status, text = 503, "The state cannot be read or written just now. Check its free space."
    else:
        # The message of an exception may quote an alert, so only its kind and place are logged.
        place = error.__traceback__
        while place and place.tb_next:
            place = place.tb_next
        log.error("A page of the console failed with %s in %s", type(error).__name__, place and place.tb_frame)
        status, text = 500, "The page could not be drawn. The service's log says where it failed."
    if "visit" in g:
        g.visit.forget_what_was_read()
    title = _TITLES.get(status, "Something went wrong") if "visit" in g or status != 403 else "Sign in"
    return render_template("error.html", title=title, text=text), status, _HEADERS | {"Cache-Control": "no-store"}
