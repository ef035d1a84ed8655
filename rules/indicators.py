"""Threat intelligence from local lists. Nothing about an alert leaves the site for a look-up."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from rules.indicator_lists import Indicator, in_ascii, read_indicators
from rules.subnets import Subnets
from wazuh_integration.alert import Alert

# Where each kind of alert keeps a domain or a hash. Reading only these keeps a look-up to a few microseconds.
_HASHES = ("sha512", "sha256", "sha1", "md5")
_FIELDS: dict[str, Any] = {
    "syscheck": dict.fromkeys(("sha256_after", "sha1_after", "md5_after")),
    "data": {
        **dict.fromkeys(("hostname", "domain", "qname", "query", "url", "hash", "filehash", *_HASHES)),
        "win": {"eventdata": dict.fromkeys(("hashes", "hash", "queryName", "destinationHostname"))},
        "dns": {"rrname": None, "query": {"rrname": None}, "queries": {"rrname": None}},
        "tls": {"sni": None},
        "http": {"hostname": None},
        "fileinfo": dict.fromkeys(_HASHES),
        "virustotal": {"source": dict.fromkeys(("sha1", "md5"))},
    },
}
# Anybody can put a file or a link on these. A listed URL there says nothing about the rest of the host.
_SHARED_HOST = re.compile(
    r"(.*\.)?((github|githubusercontent|gitlab|google|googleusercontent|dropbox|dropboxusercontent|box|live|office"
    r"|microsoft|discord|discordapp|slack|pastebin|mediafire|wetransfer|tinyurl|youtube|facebook|linkedin|twitter|x"
    r"|steamcommunity|adobe|canva|virustotal|npmjs|docker)\.com|(bitbucket|archive|telegram|pypi|npmjs|wikipedia)\.org"
    r"|(sourceforge|jsdelivr|docusign)\.net|1drv\.ms|t\.me|t\.co|bit\.ly|goo\.gl|forms\.gle|mega\.nz|ipfs\.io|abuse\.ch)"
    r"|s3([.-][a-z0-9-]+)?\.amazonaws\.com|(firebase)?storage\.googleapis\.com"
)
_LONGEST_DOMAIN = 253


class Indicators:
    def __init__(self, paths: Iterable[Path] = ()) -> None:
        self._exact: dict[str, str] = {}
        # For each shared host, the paths of its listed URLs.
        self._paths: dict[str, dict[str, str]] = {}
        self._subnets: Subnets[tuple[str, str]] = Subnets()
        self._has_subnets = self.has_names = False
        for path in paths:
            name = path.name
            for indicator in read_indicators(path):
                self._add(indicator, name)

    def _add(self, indicator: Indicator, source: str) -> None:
        for network in indicator.subnets:
            self._subnets.add(network, (str(network), source))
            self._has_subnets = True
        if indicator.path and _SHARED_HOST.fullmatch(indicator.name):
            self._paths.setdefault(indicator.name, {})[indicator.path] = source
        elif indicator.name:
            self._exact[indicator.name] = source
        self.has_names |= bool(indicator.path or (indicator.name and not indicator.is_address))

    def within(self, alert: Alert) -> tuple[tuple[str, str], ...]:
        """Each listed indicator in the alert, with the name of its list."""
        exact = self._exact
        if not (exact or self._has_subnets or self._paths):
            return ()
        found = []
        for ip in (alert.source, alert.destination):
            if ip in exact:
                found.append((ip, exact[ip]))
            elif ip and self._has_subnets:
                found += self._subnets.holding(ip)
        if self.has_names:
            self._names_in(alert.fields, _FIELDS, found)
        return tuple(found)

    def _names_in(self, fields: dict[str, Any], wanted: dict[str, Any], found: list[tuple[str, str]]) -> None:
        for key in fields:
            if key not in wanted:
                continue
            for value in fields[key][:16] if type(fields[key]) is list else (fields[key],):
                if type(value) is dict and wanted[key]:
                    self._names_in(value, wanted[key], found)
                elif type(value) is str and not value.startswith("/"):
                    # Sysmon writes MD5=..,SHA256=..; a proxy writes whole URLs.
                    for part in value[:512].lower().split(","):
                        name, slash, path = part.split("://", 1)[-1].partition("/")
                        name = name.rpartition("=")[2].partition(":")[0].rstrip(".")
                        if not name.isascii():
                            name = in_ascii(name[-_LONGEST_DOMAIN:])
                        if name in self._paths:
                            # Suricata and some firewalls have the path in a field beside the host's.
                            self._urls_in(name, slash + path or str(fields.get("url"))[:512].lower(), found)
                        while name:
                            if name in self._exact:
                                found.append((name, self._exact[name]))
                            name = name.partition(".")[2]

    def _urls_in(self, host: str, path: str, found: list[tuple[str, str]]) -> None:
        """A listed URL covers what lies below it, with any further arguments."""
        listed = self._paths[host]
        ends = {len(path), *(end for mark in re.finditer(r"[/?&#]", path) for end in mark.span())}
        found += [(host + path[:end], listed[path[:end]]) for end in sorted(ends) if path[:end] in listed]
