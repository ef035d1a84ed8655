"""Sigma rules as plain records, which are quick to load and need neither YAML nor pySigma."""

from enum import Enum
from typing import Literal, get_args

from msgspec import Struct

# Raise it whenever the same rule file would compile to something else, so that no cache is used that holds the old.
FORMAT = 2

Level = Literal["informational", "low", "medium", "high", "critical"]
LEVELS: tuple[Level, ...] = get_args(Level)
FINDINGS = ("logs_cleared", "protection_off", "known_tool", "records_leaving", "vendor_warning")
# The field of a keyword, which is looked for in the whole event.
KEYWORDS = ""


class Match(Struct, frozen=True, omit_defaults=True, cache_hash=True):
    """What is known of a rule, and so of each alert that matches it."""

    id: str
    title: str
    author: str = ""
    level: Level = "medium"
    status: str = ""
    # From its ATT&CK tags, spelled as Wazuh does: `Credential Access` and `T1003.001`.
    tactics: tuple[str, ...] = ()
    techniques: tuple[str, ...] = ()
    # Whether it is shipped with wazuh-triage.
    own: bool = False
    # Our custom attributes: the input of the network that it feeds, the finding that it raises, what was done (as in
    # "dumped the memory of LSASS"), and what to do about it.
    sign: str = ""
    finding: str = ""
    says: str = ""
    next_step: str = ""

    @property
    def rank(self) -> int:
        """From 0 for informational to 4 for critical."""
        return LEVELS.index(self.level)


class Kind(str, Enum):
    """How a check compares a field with its values."""

    # These four ignore case, and their values are in lower case.
    EQUALS = "equals"
    STARTS = "starts"
    ENDS = "ends"
    CONTAINS = "contains"
    # Also for text with wildcards inside it, or whose case matters.
    REGEX = "regex"
    NETWORK = "network"
    # Each value is an operator and a number, as in `lt 5`.
    COMPARES = "compares"
    EXISTS = "exists"
    # The value is one of the first four kinds and the name of another field, as in `equals ParentImage`.
    FIELD = "field"


class Check(Struct, frozen=True, array_like=True):
    """It passes if the field agrees with any of the values."""

    field: str
    kind: Kind
    values: tuple[str, ...] = ()
    # For each regular expression, pieces of text in lower case of which every match holds one, if any are known.
    clues: tuple[tuple[str, ...], ...] = ()


class Condition(Struct, frozen=True, array_like=True):
    """All, any or none of some checks, given by their positions in the rule, and of further conditions."""

    needs: Literal["all", "any", "none"]
    checks: tuple[int, ...] = ()
    parts: tuple["Condition", ...] = ()


class LogSource(Struct, frozen=True, omit_defaults=True):
    product: str = ""
    category: str = ""
    service: str = ""

    def __str__(self) -> str:
        return "/".join(filter(None, (self.product, self.category, self.service)))


class CompiledRule(Struct, frozen=True, omit_defaults=True):
    match: Match
    # The file, and in a ZIP the member.
    place: str
    log_source: LogSource
    checks: tuple[Check, ...]
    condition: Condition
    # The rule cannot match unless one of these checks passes. It is empty where no such checks are known.
    triggers: tuple[int, ...] = ()
    # Nor unless `EventID` is one of these, if there are any.
    event_ids: tuple[str, ...] = ()
    # The instructions of its regular expressions, and the characters of its other values.
    regex_size: int = 0
    text_size: int = 0
    # How many of the expressions were measured to take up to a few microseconds for each character of some texts.
    slow_regexes: int = 0


class Skipped(Struct, frozen=True, omit_defaults=True):
    """A rule or file that is not loaded."""

    place: str
    reason: str
    # Nothing is wrong with it: it is retired, say, or for logs that we do not read.
    harmless: bool = False

    @property
    def sentence(self) -> str:
        return self.reason if self.reason.endswith((".", "?")) else f"{self.reason}."

    def __str__(self) -> str:
        return f"{self.place}: {self.sentence}"


class CompiledFile(Struct, frozen=True, omit_defaults=True):
    """Its places are relative to the file, so they are empty but for the members of a ZIP."""

    rules: tuple[CompiledRule, ...] = ()
    skipped: tuple[Skipped, ...] = ()
    # Whether a second try could end otherwise, because this one ran out of time or memory.
    interrupted: bool = False


class RuleFile(Struct, frozen=True):
    """A YAML file or a ZIP, and the content of the `placeholders.yml` beside it."""

    content: bytes
    placeholders: bytes = b""


def one_line(text: str) -> str:
    """What a rule file says is shown in logs and terminals, so it keeps no line break or control character."""
    return " ".join((text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text)).split())
