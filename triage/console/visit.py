"""One request of somebody who is signed in."""

import hmac
import re
import time
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import cast

from flask import abort, g, redirect, request
from werkzeug import Response
from werkzeug.local import LocalProxy

from triage.console.parts import Parts
from triage.incidents.actions import Actor
from triage.records import Decision
from triage.responses.asking import CAN_ASK
from triage.store.sign_ins import Visitor


@dataclass
class Visit:
    parts: Parts
    visitor: Visitor
    is_lead: bool
    session_secret: str
    now: float = field(default_factory=time.time)
    # The alerts that the page shows unmasked, by number. They go into the audit log.
    unmasked: dict[int, Decision] = field(default_factory=dict)
    # Even a search that finds nothing tells something of the alerts' text.
    has_searched: bool = False
    # A sentence on what the last form did, for the next page.
    news: str = ""

    @property
    def form_token(self) -> str:
        """Another site cannot read it, and so cannot submit a form in the visitor's name."""
        return hmac.digest(self.session_secret.encode(), b"form", "sha256").hex()

    @property
    def actor(self) -> Actor:
        """Each page gives its forms an id, so that one which is submitted twice counts once."""
        if not re.fullmatch(r"[0-9a-f]{16}", form_id := request.form.get("form_id", "")):
            abort(400)
        return Actor(self.user, self.visitor.name, form_id)

    @property
    def user(self) -> str:
        return self.visitor.user or f"shell:{self.visitor.name}"

    @property
    def may_ask(self) -> bool:
        """The person is told who is asking, and the answer mentions that analyst, so it needs a member of Slack."""
        return bool(self.parts.slack and self.visitor.user and CAN_ASK.read(self.parts.store))

    def whole(self, numbers: Iterable[int]) -> list[Decision]:
        """Those of the alerts that are still stored, in the same order. Pages get unmasked alerts only from here."""
        numbers, alerts = list(numbers), self.parts.store.alerts
        # Whole alerts are packed in runs, so they are read in the order of their arrival.
        for decision in filter(None, map(alerts.get, sorted(set(numbers) - self.unmasked.keys()))):
            self.unmasked[decision.seq] = alerts.whole(decision)
        return [self.unmasked[seq] for seq in numbers if seq in self.unmasked]

    def forget_what_was_read(self) -> None:
        self.unmasked, self.has_searched = {}, False

    def done(self, news: str, page: str) -> Response:
        """The answer to a form."""
        self.news = news
        self.parts.changed()
        return redirect(page, 303)


visit = cast(Visit, LocalProxy(lambda: g.visit))


def number_in(text: str) -> int:
    if not re.fullmatch(r"[0-9]{1,17}", text):
        abort(400)
    return int(text)
