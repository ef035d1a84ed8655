"""Finds the account that a command creates or promotes. The system's own log names it too, once it exists."""

import re

_NAME = r"[A-Za-z_][\w.-]{0,31}\$?"
_GROUP = r"""(?P<group>"[A-Za-z][\w -]{0,47}"|'[A-Za-z][\w -]{0,47}'|[A-Za-z][\w-]{0,47})"""
_ACCOUNT = rf"""["']?(?:\w+\\)?(?P<account>{_NAME})["']?(?![^\s;&|)])"""
# Either a switch of `useradd` that takes no value, or any other with its value.
_FLAG = r"(?:(?-i:-[morMNUa]+)|--(?:system|create-home|no-create-home|non-unique|append|disabled-\w+))(?= )"
_OPTION = rf"""(?:{_FLAG}|(?!{_FLAG})--?\w[\w-]*[ =](?:"[^"]*"|'[^']*'|[^\s"']\S*))"""
_OWN_ARGUMENTS = r"[^;&|\n]{0,256}?"
_CHANGES_OF_ACCOUNTS = (
    rf"""\bnet1?(?:\.exe)?"? +user +(?=[^;&|\n]{{0,256}}/(?:add|active))(?:/\w+ +){{0,3}}{_ACCOUNT}""",
    rf"""\bnet1?(?:\.exe)?"? +(?:local)?group +(?:/\w+ +){{0,3}}{_GROUP} +(?:/\w+ +){{0,3}}{_ACCOUNT}""",
    rf"\b(?:useradd|adduser|usermod)(?: +{_OPTION}){{0,12}} +{_ACCOUNT}(?= *(?:$|[;&|-]|sudo\b|wheel\b))",
    rf"\bgpasswd +-a +{_ACCOUNT} +{_GROUP}",
    rf"\busermod {_OWN_ARGUMENTS}(?-i:-a?G) +{_GROUP}",
    rf"\b(?:new|enable)-(?:local|ad)user +(?:-(?:name|identity) +)?{_ACCOUNT}",
    rf"\bnew-(?:local|ad)user {_OWN_ARGUMENTS}-(?:samaccount)?name +{_ACCOUNT}",
    rf"\badd-(?:local|ad)groupmember +(?:-(?:group|identity|name) +)?{_GROUP} +(?:-members? +)?{_ACCOUNT}",
    rf"\badd-(?:local|ad)groupmember +-members? +{_ACCOUNT} +-(?:group|identity|name) +{_GROUP}",
)
_MAY_CHANGE_AN_ACCOUNT = re.compile("user|group|gpasswd", re.IGNORECASE)


def changed_accounts(command: str) -> list[tuple[int, int]]:
    """Where the name of each such account, and of its new group, starts and ends."""
    if not _MAY_CHANGE_AN_ACCOUNT.search(command):
        return []
    matches = [found for pattern in _CHANGES_OF_ACCOUNTS for found in re.finditer(pattern, command, re.I | re.ASCII)]
    return [found.span(name) for found in matches for name in found.re.groupindex]
