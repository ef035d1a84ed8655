"""The Evidence button and `/triage console`, which give a named analyst a private link into the console."""

import time
from functools import partial

from slack_bot.handlers.clicks import Tables, Tools, incident_in
from triage.incidents.actions import Refusal
from triage.messages import Button, Item, Message, Request
from triage.store.sign_ins import CONSOLE_URL, LINK_MINUTES, SignIns, Visitor

_NOT_RUNNING = (
    "The console is not running. It is switched off or could not start, and `wazuh-triage doctor` says which. "
    "On the manager, `wazuh-triage console` opens one."
)
_ONLY_ON_LOOPBACK = (
    "The console listens only on the manager itself. To reach it from your computer, first run "
    "`ssh -L {port}:127.0.0.1:{port} MANAGER`. An administrator opens it to analysts, over TLS, by adding "
    "`console: {{address: NAME}}` to the config, with the manager's name, and restarting the service."
)


def tables(tools: Tools) -> Tables:
    return Tables(for_named=dict.fromkeys([("click", "evidence"), ("command", "console")], partial(_link, tools)))


def _link(tools: Tools, request: Request) -> Message:
    store, settings = tools.store, tools.config.console
    number = incident_in(request, store).id if request.kind == "click" else None
    if not (url := CONSOLE_URL.read(store)):
        raise Refusal(_NOT_RUNNING)
    page = f"/incidents/{number}" if number else "/"
    link = SignIns(store).link(url, Visitor(request.user, request.name), page, time.time())
    button = Button("Open the evidence" if number else "Open the console", "link", style="primary", url=link)
    items = [Item(f"Only you see this link. It signs you in once, within {LINK_MINUTES} minutes.", (button,))]
    if not settings.address:
        items.append(Item(_ONLY_ON_LOOPBACK.format(port=settings.port)))
    return Message(f"The evidence of incident {number}" if number else "The console", tuple(items))
