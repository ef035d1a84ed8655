"""Who gets in: sign-in links, sessions, roles, forged forms, and the audit of what was seen."""

import hmac
import time
from typing import NoReturn

from flask import Flask, abort, g, redirect, request
from werkzeug import Response

from foundation.history import HOUR
from triage.console.parts import Parts
from triage.console.visit import Visit, visit
from triage.store.sign_ins import LINK_MINUTES, SignIns, Visitor

_HOW_TO_SIGN_IN = (
    "Click Evidence on a card in Slack, type `/triage console` there, or run `wazuh-triage console` on the manager."
)
_OPEN_TO_ALL = ("static", "sign_in")
_MOST_NEWS = 100


def refuse(why: str) -> NoReturn:
    visit.parts.store.audit.record(str(visit.visitor), "refused", visit.now, attempt=request.endpoint, why=why)
    abort(403, why)


def need_lead() -> None:
    if not visit.is_lead:
        refuse("Only a security lead may do this.")


def _cookie_name() -> str:
    """Browsers share cookies between the ports of a host, so each console has a name of its own."""
    return f"{'__Host-' * request.is_secure}triage-{request.environ['SERVER_PORT']}"


def _is_only_a_preview() -> bool:
    purpose = request.headers.get("Sec-Purpose", "") + request.headers.get("Purpose", "")
    return request.method == "HEAD" or "prefetch" in purpose or "Slackbot" in request.user_agent.string


class Access:
    def __init__(self, app: Flask, parts: Parts) -> None:
        self._parts, self._sign_ins = parts, SignIns(parts.store)
        # By session: what its last form did, until a page has said it.
        self._news: dict[str, str] = {}
        app.before_request(self._admit)
        app.after_request(self._record)
        app.add_url_rule("/sign-in/<secret>", "sign_in", self._sign_in)
        app.add_url_rule("/sign-out", "sign_out", self._sign_out, methods=["POST"])

    def _has_role(self, visitor: Visitor) -> bool:
        """Whoever can run commands on the state can read all of it anyway."""
        roles = self._parts.roles
        return not visitor.user or bool(roles and roles.is_named(visitor.user))

    def _sign_in(self, secret: str) -> Response:
        if _is_only_a_preview():
            # A browser does not use a prefetched error, so it asks again when the link is really opened.
            return Response(status=200 if request.method == "HEAD" else 503)
        now, seconds = time.time(), self._parts.config.console.sign_in_hours * HOUR
        if not (spent := self._sign_ins.spend(secret, now)) or not self._has_role(spent[0]):
            abort(403, f"This link does not work. A link works once, and for {LINK_MINUTES} minutes. {_HOW_TO_SIGN_IN}")
        visitor, page = spent
        self._parts.store.audit.record(str(visitor), "signed in", now, address=request.remote_addr)
        response = redirect(page, 303)
        # A strict cookie would be left out of the redirect, as the link is opened from Slack.
        session = self._sign_ins.start_session(visitor, now, seconds)
        response.set_cookie(
            _cookie_name(), session, int(seconds), secure=request.is_secure, httponly=True, samesite="Lax"
        )
        return response

    def _sign_out(self) -> Response:
        self._sign_ins.end_session(visit.session_secret)
        self._parts.store.audit.record(str(visit.visitor), "signed out", visit.now)
        response = redirect("/", 303)
        response.delete_cookie(_cookie_name(), secure=request.is_secure)
        return response

    def _admit(self) -> None:
        if request.endpoint in _OPEN_TO_ALL:
            return
        secret, roles = request.cookies.get(_cookie_name(), ""), self._parts.roles
        if not (visitor := self._sign_ins.visitor(secret, time.time())):
            abort(403, f"You are not signed in. {_HOW_TO_SIGN_IN}")
        if not self._has_role(visitor):
            self._sign_ins.end_session(secret)
            abort(403, "Your sign-in has ended, as you are no longer named in `slack.analysts` or `slack.leads`.")
        g.visit = Visit(self._parts, visitor, not visitor.user or bool(roles and roles.is_lead(visitor.user)), secret)
        if request.method in ("GET", "HEAD"):
            visit.news = self._news.pop(secret, "")
            return
        token = request.form.get("form_token", "").encode(errors="replace")
        is_from_here = request.headers.get("Sec-Fetch-Site", "same-origin") == "same-origin"
        if not (is_from_here and hmac.compare_digest(token, visit.form_token.encode())):
            refuse("This form is not from your present sign-in. Load the page again, and repeat what you did.")

    def _record(self, response: Response) -> Response:
        """If the audit log cannot be written, this raises, and the page is not sent."""
        if "visit" not in g:
            return response
        if visit.news and request.method == "POST":
            if len(self._news) >= _MOST_NEWS:
                self._news.clear()
            self._news[visit.session_secret] = visit.news
        seen, has_searched = sorted(visit.unmasked), visit.has_searched
        visit.forget_what_was_read()
        if seen or has_searched:
            # The log is handed to outsiders, and the address of a search may hold a patient's name, so it stays out.
            self._parts.store.audit.record(str(visit.visitor), "viewed", visit.now, page=request.path, alerts=seen)
        return response
