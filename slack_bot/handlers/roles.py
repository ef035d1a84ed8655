"""Who may do what in Slack. Slack shows every button to everyone, and lets any member run a command anywhere."""

import logging
import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

from foundation.history import DAY
from slack_bot.client import Slack, SlackError
from triage.config.settings import Slack as SlackSettings
from triage.incidents.actions import Refusal
from triage.messages import Request

log = logging.getLogger(__name__)
NO_LEADS = "Nobody may change rules from Slack until `slack.leads` is set in the config."
_CACHED_S = 60
# While Slack cannot say who is in a group or channel, its last answer holds for this long.
_KEPT_S = DAY


class _Members(NamedTuple):
    asked: float
    answered: float
    users: frozenset[str]


class Roles:
    """Whoever is listed is admitted from any workspace. Without a list, the members of our channels are analysts."""

    def __init__(self, settings: SlackSettings, slack: Slack, clock: Callable[[], float] = time.monotonic) -> None:
        self._settings, self._slack, self._clock = settings, slack, clock
        self._channels = dict.fromkeys((settings.channel, *(route.channel for route in settings.routes)))
        self._team = ""
        # By user group or channel.
        self._cache: dict[str, _Members] = {}

    def is_named(self, user: str) -> bool:
        """Whether `slack.analysts` or `slack.leads` has this Slack id, or a user group that holds it."""
        return self._is_listed(user, (*self._settings.analysts, *self._settings.leads))

    def is_lead(self, user: str) -> bool:
        return self._is_listed(user, self._settings.leads)

    def check_named(self, request: Request) -> None:
        if not self.is_named(request.user):
            raise Refusal("Only people who are named in `slack.analysts` or `slack.leads` may do this.")

    def check(self, request: Request, lead: bool) -> None:
        """Raises `Refusal` unless the user is an analyst or, if `lead`, a security lead."""
        settings = self._settings
        if self.is_lead(request.user) if lead else self.is_named(request.user):
            return
        if not request.team or request.team != (self._own_team() or request.team):
            raise Refusal("Only members of this workspace can use wazuh-triage.")
        if lead:
            raise Refusal("Only a security lead may do this." if settings.leads else NO_LEADS)
        if settings.analysts:
            raise Refusal("Only analysts may do this. Ask to be added to `slack.analysts`.")
        if not self._is_in_a_channel(request):
            raise Refusal(
                "Only members of the channel that wazuh-triage posts in can use it. "
                "If you are one, try again from inside that channel."
            )

    def _own_team(self) -> str:
        """Until Slack has said it, it is enough that the user belongs to the workspace that the request came from."""
        if not self._team:
            try:
                self._team = self._slack.identity()[0]
            except SlackError as error:
                log.warning("Cannot ask for the workspace's id. %s", error)
        return self._team

    def _is_listed(self, user: str, listed: Sequence[str]) -> bool:
        groups = (entry for entry in listed if entry.startswith("S"))
        return user in listed or any(
            user in self._members(group, self._slack.group_members, "usergroups:read") for group in groups
        )

    def _is_in_a_channel(self, request: Request) -> bool:
        """A request from inside the channel needs no look-up, so it also works for an app that lacks the scopes."""
        return request.channel in self._channels or any(
            request.user in self._members(channel, self._slack.channel_members, "channels:read or groups:read")
            for channel in self._channels
        )

    def _members(self, place: str, ask: Callable[[str], list[str]], scope: str) -> frozenset[str]:
        """Nobody, if Slack has not said for a day."""
        now, known = self._clock(), self._cache.get(place)
        if known and now - known.answered > _KEPT_S:
            known = None
        if known and now - known.asked <= _CACHED_S:
            return known.users
        try:
            known = _Members(now, now, frozenset(ask(place)))
        except SlackError as error:
            log.error("Cannot read the members of %s, which needs the scope %s. %s", place, scope, error)
            if known is None or error.word == "no_such_subteam":
                self._cache.pop(place, None)
                return frozenset()
            known = known._replace(asked=now)
        self._cache[place] = known
        return known.users
