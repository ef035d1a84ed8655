"""The app's Home tab, and the buttons that move between views."""

import time

from slack_bot.client import Slack
from slack_bot.handlers.clicks import HandlerTable, numbers_in
from slack_bot.handlers.slash_commands import Commands
from triage.messages import Button, Item, Message, Request
from triage.store import Store
from triage.store.marks import Mark

# When somebody first opened the Home tab. An app made from an older manifest has none, and this stays 0.
HOME_OPENED = Mark("home_opened", 0.0)
_TABS = {"open": "Queue", "mine": "Mine", "handover": "Handover"}


def home_tab(view: Message, selected: str = "", news: str = "") -> Message:
    """A view under the row of tabs. `news` says what the user's last click did."""
    tabs = tuple(
        Button(label, f"tab_{word}", f"0 {word}", "primary" if word == selected else "")
        for word, label in _TABS.items()
    )
    top = (Item("", tabs), *([Item(news)] if news else []))
    return Message("Incidents", (*top, Item(view.title), *view.items))


class Home:
    def __init__(self, store: Store, slack: Slack, commands: Commands) -> None:
        self._store, self._slack, self._commands = store, slack, commands
        self.handlers: HandlerTable = {
            ("home", "home"): self._visit,
            ("click", "details"): lambda request: self._show(request, "incident", request.value),
            ("click", "notes"): lambda request: self._show(request, "notes", request.value),
            **{("click", action): self._turn for action in ("next_page", "previous_page")},
            **{("click", f"tab_{word}"): self._turn for word in _TABS},
        }

    def show_queue(self, user: str, news: str = "") -> None:
        self._slack.publish_home(user, home_tab(self._commands.view("open", "", user), "open", news))

    def _visit(self, request: Request) -> None:
        self.show_queue(request.user)
        if not HOME_OPENED.read(self._store):
            HOME_OPENED.write(self._store, time.time())

    def _turn(self, request: Request) -> Message | None:
        """The button's value is a page's number, and then what would follow /triage."""
        word, _, rest = request.value.partition(" ")[2].partition(" ")
        view = self._show(request, word, rest, numbers_in(request)[0])
        if view and request.surface == "ephemeral":
            self._slack.replace(request, view)
            return None
        return view

    def _show(self, request: Request, word: str, rest: str, page: int = 0) -> Message | None:
        """In the Home tab if the click was there. Otherwise the view is the reply."""
        view = self._commands.view(word, rest, request.user, page)
        if request.surface != "home":
            return view
        self._slack.publish_home(request.user, home_tab(view, word))
        return None
