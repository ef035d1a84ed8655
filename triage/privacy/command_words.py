"""Which words of a command line are well known, and how much is known of each tool's arguments."""

import re
from enum import Enum

from triage.privacy.allow_lists import allow_list
from triage.privacy.paths import is_plain, is_well_known, split_extension
from triage.privacy.words import Kind, words_in

_SCRIPT_NAME = re.compile(r"[$.]?[A-Za-z][A-Za-z0-9_.:-]{1,63}")
SEVERAL_WORDS = re.compile(r"[a-z][A-Z]|[A-Za-z][_.:-][A-Za-z]|^[$.]")
CMDLET = re.compile(
    r"""(?: add|clear|compress|connect|convert(?:from|to)|copy|disable|enable|enter|expand|export|find|foreach|format
          | get|import|install|invoke|move|new|out|read|register|remove|rename|restart|select|send|set|sort|start|stop
          | suspend|test|uninstall|unregister|update|where|write )-[a-z0-9]+""",
    re.IGNORECASE | re.VERBOSE,
)
# What these write often goes into a prompt for a password, or into a file that holds one.
PRINTERS = ("echo", "printf", "write-output", "write-host", "set-content", "add-content", "yes")
# People search for a password to learn where it is kept, and for a patient to learn which files name them.
_SEARCHERS = ("grep", "egrep", "fgrep", "zgrep", "rg", "findstr", "select-string", "sls")
_WHAT_INTRUDERS_SEEK = re.compile(r"c?pass(?:w(?:or)?ds?)?|pwd|secrets?|tokens?|cred(?:ential)?s?|lsass(?:\.exe)?")


class Trust(Enum):
    """Which of a tool's arguments may be shown."""

    # Nothing is known of the tool, so only the verbs that follow its name directly.
    VERBS = "verbs"
    # Well-known words, until the name of another program, which the tool starts.
    LAUNCHER = "launchers"
    WORDS = "tools"
    # Any everyday word, since they name services, processes and settings.
    SERVICES = "service_tools"
    # The same as VERBS, and its arguments are hosts.
    NETWORK = "network_tools"
    # Only the few words that show a hunt for passwords or security products.
    SEARCH = "search"
    NOTHING = "nothing"


SHOWS_WORDS = (Trust.LAUNCHER, Trust.WORDS, Trust.SERVICES)


def trust_in(tool: str, is_cmdlet: bool) -> Trust:
    if tool in PRINTERS:
        return Trust.NOTHING
    if tool in _SEARCHERS:
        return Trust.SEARCH
    for trust in (Trust.LAUNCHER, Trust.SERVICES, Trust.NETWORK, Trust.WORDS):
        if tool in allow_list(trust.value):
            return trust
    return Trust.WORDS if is_cmdlet else Trust.VERBS


def is_short(name: str) -> bool:
    return name.isascii() and (len(name) == 1 or (len(name) == 2 and name.isalpha() and name[0].islower()))


def is_cluster(name: str) -> bool:
    """Several one-letter switches in one, as in `tar -xzf`. Without a vowel they spell no name."""
    return bool(re.fullmatch("[b-df-hj-np-tv-xz]{3,4}", name.lower())) and name[0] not in "pP"


def is_listed(lower: str) -> bool:
    return lower in allow_list("command_words") or is_well_known(lower)


def is_words(name: str) -> bool:
    return is_plain(name) and words_in(name)[-1].kind is not Kind.NUMBER


def is_known(text: str) -> bool:
    """A listed word, or a name from a script that is made of everyday words: `Invoke-WebRequest`, `Net.WebClient`."""
    if is_listed(text.lower()):
        return not (text.istitle() and text.lower() in allow_list("also_names"))
    if split_extension(text)[1]:
        return False
    return bool(_SCRIPT_NAME.fullmatch(text) and SEVERAL_WORDS.search(text)) and is_words(text)


def names_a_service(text: str) -> bool:
    words = words_in(split_extension(text)[0])
    products = allow_list("security_products")
    is_a_product = any(word.folded in products for word in words) or text.lower().strip("*%") in products
    return is_plain(text) and (is_a_product or all(word.kind is not Kind.ALSO_NAME for word in words))


def is_sought_by_intruders(text: str) -> bool:
    return bool(_WHAT_INTRUDERS_SEEK.fullmatch(text)) or (text.islower() and text in allow_list("security_products"))
