"""What the console works with."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

from slack_bot.client import Slack
from slack_bot.handlers.roles import Roles
from triage.config import Config, Secrets
from triage.console.background import Background
from triage.engine.explain import Reasons
from triage.engine.site import Site
from triage.store import Store


@dataclass(frozen=True)
class Parts:
    config: Config
    store: Store
    site: Site
    secrets: Secrets
    # Without them, only sign-ins from the shell are admitted.
    roles: Roles | None = None
    # Called after a request that may have queued something for Slack.
    changed: Callable[[], None] = lambda: None
    synthetic: bool = False
    # For asking a person.
    slack: Slack | None = None
    # A back-test takes long, and must not hold up the figures.
    figures: Background = field(default_factory=Background)
    back_tests: Background = field(default_factory=Background)

    @cached_property
    def reasons(self) -> Reasons:
        return Reasons(self.store, self.config.show_fields)
