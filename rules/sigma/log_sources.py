"""Which alerts belong to which of Sigma's log sources, and where they hold its fields. The table is beside this."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Literal

import msgspec
import yaml
from msgspec import Struct

from foundation.commands import decoded
from foundation.documents import TextOnlyLoader
from rules.sigma.compiled import LogSource
from rules.sigma.fields import Place, plain_name
from rules.sigma.index import Readings
from wazuh_integration.roles.spelling import joined_arguments, unescaped

OWN_SOURCE = LogSource(product="wazuh-triage")
Fields = dict[str, Place | tuple[Place, ...]]
_CLEANERS: dict[str, Callable[[str], str]] = {
    "plain": str,
    "windows": unescaped,
    "auditd": lambda text: joined_arguments([0], [text]),
}


class Source(Struct, frozen=True, forbid_unknown_fields=True):
    product: str | None = None
    category: str = ""
    service: str = ""
    when: dict[str, str | tuple[str, ...]] = {}
    needs: tuple[str, ...] = ()
    fields: Fields = {}


class Feed(Struct, frozen=True, forbid_unknown_fields=True, eq=False):
    """The alerts of one format. `log_sources.yaml` explains each key."""

    name: str
    sources: tuple[Source, ...]
    product: str = ""
    has: tuple[str, ...] = ()
    groups: tuple[str, ...] = ()
    families: tuple[str, ...] = ()
    record: tuple[str, ...] = ("data",)
    beside: str = ""
    spelling: Literal["plain", "windows", "auditd"] = "plain"
    left_out: tuple[str, ...] = ()
    commands: tuple[str, ...] = ()
    keywords: str = ""
    fields: Fields = {}

    def log_source(self, source: Source) -> LogSource:
        return LogSource(self.product if source.product is None else source.product, source.category, source.service)

    def places(self, field: str, source: Source | None = None) -> tuple[Place, ...] | None:
        """None for a field that the table does not name, which is then a path in the record."""
        for fields in (source.fields if source else {}, self.fields):
            for name, places in fields.items():
                if plain_name(name) == plain_name(field):
                    return places if isinstance(places, tuple) else (places,)
        return None

    def readings(self, field: str) -> Readings:
        clean = _CLEANERS[self.spelling]

        def as_written_and_decoded(text: str) -> tuple[str, ...]:
            written = clean(text)
            return (written,) if (plain := decoded(written)) == written else (written, plain)

        is_command = plain_name(field) in map(plain_name, self.commands)
        return as_written_and_decoded if is_command else lambda text: (clean(text),)


# Its record is not a part of the alert, but what `rules.detections.fields` makes of the roles.
OWN_FEED = Feed("The roles of any alert", (Source(),), OWN_SOURCE.product)


@cache
def feeds() -> tuple[Feed, ...]:
    table = yaml.load(Path(__file__).with_suffix(".yaml").read_bytes(), TextOnlyLoader)
    return msgspec.convert(table, tuple[Feed, ...])


@cache
def _known() -> frozenset[LogSource]:
    return frozenset(feed.log_source(source) for feed in (OWN_FEED, *feeds()) for source in feed.sources)


@cache
def known_as(wanted: LogSource) -> LogSource | None:
    """The log source of the table that a rule is for. Beside a category, a service or product only narrows it."""
    choices = [wanted]
    if wanted.category:
        choices += [LogSource(wanted.product, wanted.category), LogSource(category=wanted.category)]
    if wanted.service:
        choices.append(LogSource(wanted.product, service=wanted.service))
    return next((choice for choice in choices if choice in _known()), None)
