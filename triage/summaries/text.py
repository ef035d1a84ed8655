"""Keeps text inert. Alerts are written by attackers."""

import re

from foundation.domains import is_top_level_domain

_INVISIBLE = re.compile("[\0-\x09\x0b-\x1f\x7f-\x9f\u200b-\u200f\u2028-\u202e\u2060-\u2069\ufeff]")
_SCHEME = re.compile(r"(?i)(?<=[a-z]):(?=//)|(?<=\bmailto):|(?<=\btel):")
_DOTTED = re.compile(r"(?<![\w-])[\w-]+(?:\.[\w-]+)+")
_BEFORE_A_WORD = re.compile(r"\.(?=[^\W\d_]{2})")
# Endings of files and of internal names that are not also top-level domains.
_NO_DOMAIN = re.compile(
    r"(?i).*\.(exe|dll|sys|bat|cmd|ps1|vbs|js|msi|scr|lnk|ya?ml|csv|json|conf|log|txt|db|xml|local|internal|lan|corp"
    r"|php|aspx?|jsp|hta|psm1|dmp|tmp|ini|cfg|dat|dit|evtx|docx?|xlsx?|pdf|dcm|locked|service|html?)"
    # Our own config keys.
    r"|slack\.(leads|analysts|on_call|channel|proxy|ca_file)|learning\.noise_budget|indexer\.(url|index|username|ca_file)"
)
# The name of an AWS service, such as iam.amazonaws.com. Only Amazon has these, but a path may lead to anyone's bucket.
_AWS_SERVICE = re.compile(r"[a-z0-9-]+\.amazonaws\.com(?=[\s,;)]|\.?$)")
_URL = re.compile(r"""(https?://[^\s<>|"`]*[^\s<>|"`.,;:!?)'\]])""")
_CALL = re.compile(r"(?i)@(?=channel|here|everyone)")


def _defanged(name: re.Match[str]) -> str:
    is_a_folder = name.string[max(name.start() - 1, 0) : name.end() + 1].lower() == "\\microsoft.net\\"
    harmless = is_a_folder or _NO_DOMAIN.fullmatch(name[0]) or _AWS_SERVICE.match(name.string, name.start())
    return name[0] if harmless or not _may_be_a_domain(name) else _BEFORE_A_WORD.sub("[.]", name[0])


def _may_be_a_domain(name: re.Match[str]) -> bool:
    """Operations and findings have dots too, as in `user.account.privilege.grant`, and should stay readable."""
    first, *labels = name[0].lower().split(".")
    # These marks count also under a top-level domain that is newer than the list.
    if first == "www" or name.string.endswith("//", 0, name.start()) or name.string.startswith("/", name.end()):
        return True
    # A client may end the link at a hyphen, an underscore or a digit.
    starts = (re.split(r"[-_\d]", label)[0] for label in labels)
    return any(len(start) == 2 or not start.isascii() or is_top_level_domain(start) for start in starts)


def inert(text: str, most: int) -> str:
    """Slack's clients make a link of a URL or domain even in plain text, so those are defanged."""
    text = _SCHEME.sub("[:]", _INVISIBLE.sub(" ", text[: most + 1]))
    text = _DOTTED.sub(_defanged, text)
    text = _CALL.sub("(at)", text).replace("<", "\u2039").replace(">", "\u203a")
    return (text if len(text) <= most else text[: most - 1] + "…").strip() or "-"


def notification(text: str) -> str:
    """The top-level `text`, which Slack reads as markup and an update cannot mark as plain."""
    return inert(text, 300).replace("&", "&amp;").translate(str.maketrans("*`~", "\u2217\u02cb\u223c"))


def as_typed(text: str) -> str:
    """An analyst's own words, without characters that could steer a terminal or hide text."""
    return _INVISIBLE.sub(" ", text)


def with_links(text: str, most: int) -> str:
    """An analyst's own words as markup. A URL is a link that shows where it leads, and nothing can mention anyone."""
    markup, room = "", most
    for number, part in enumerate(_URL.split(as_typed(text))):
        is_url, cut = number % 2, len(part) > room
        # Half a URL would lead somewhere else.
        shown = ("…" if is_url else f"{part[:room]}…") if cut else part
        shown = shown.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
        markup += f"<{shown}>" if is_url and not cut else _CALL.sub("(at)", shown)
        if cut:
            break
        room -= len(part)
    return markup.strip() or "-"


def mentions(ids: tuple[str, ...]) -> str:
    known = [member for member in ids if re.fullmatch(r"[A-Z0-9_]+", member)]
    return " ".join(f"<!subteam^{member}>" if member.startswith("S") else f"<@{member}>" for member in known)
