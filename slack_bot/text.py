"""Keeps text inert. Alerts are written by attackers."""

import re

_INVISIBLE = re.compile("[\0-\x09\x0b-\x1f\x7f-\x9f\u200b-\u200f\u2028-\u202e\u2060-\u2069\ufeff]")
_SCHEME = re.compile(r"(?i)(?<=[a-z]):(?=//)|(?<=\bmailto):|(?<=\btel):")
_DOTTED = re.compile(r"(?<![\w-])[\w-]+(?:\.[\w-]+)+")
_BEFORE_A_WORD = re.compile(r"\.(?=[^\W\d_]{2})")
# Endings of files and of internal names that are not also top-level domains.
_NO_DOMAIN = re.compile(
    r"(?i).*\.(exe|dll|sys|bat|cmd|ps1|vbs|js|msi|scr|lnk|ya?ml|csv|json|conf|log|txt|db|xml|local|internal|lan|corp)"
    # Our own config keys.
    r"|slack\.(leads|analysts|proxy|ca_file)|learning\.noise_budget|indexer\.(url|index|username|ca_file)"
)
_CALL = re.compile(r"(?i)@(?=channel|here|everyone)")


def inert(text: str, most: int) -> str:
    """Slack's clients make a link of a URL or domain even in plain text, so those are defanged."""
    text = _SCHEME.sub("[:]", _INVISIBLE.sub(" ", text[: most + 1]))
    text = _DOTTED.sub(
        lambda name: name[0] if _NO_DOMAIN.fullmatch(name[0]) else _BEFORE_A_WORD.sub("[.]", name[0]), text
    )
    text = _CALL.sub("(at)", text).replace("<", "\u2039").replace(">", "\u203a")
    return (text if len(text) <= most else text[: most - 1] + "…").strip() or "-"


def notification(text: str) -> str:
    """The top-level `text`, which Slack reads as markup and an update cannot mark as plain."""
    return inert(text, 300).replace("&", "&amp;").translate(str.maketrans("*`~", "\u2217\u02cb\u223c"))


def mentions(ids: tuple[str, ...]) -> str:
    known = [member for member in ids if re.fullmatch(r"[A-Z0-9_]+", member)]
    return " ".join(f"<!subteam^{member}>" if member.startswith("S") else f"<@{member}>" for member in known)
