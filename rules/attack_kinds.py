"""Names an alert's likely kind of attack, and the kind of device that reported it."""

from functools import lru_cache
from pathlib import Path

from msgspec import Struct, structs

from foundation.documents import read_yaml, to_record
from rules.assets import Asset
from rules.next_steps import Clues, advice_for, mentions, shared, with_parents
from wazuh_integration.alert import Rule
from wazuh_integration.event import Event, Family

OTHER = "other"
_NO_EVENT, _NO_CLUES = Event(), Clues()


class _Device(Struct, frozen=True):
    """A kind of device, with the rule groups, kinds of log and words in an asset's name that give it away."""

    name: str
    groups: tuple[str, ...] = ()
    families: tuple[Family, ...] = ()
    assets: tuple[str, ...] = ()


# The first that fits names the device.
_DEVICES = (
    _Device("DICOM audit", groups=("dicom",)),
    _Device(
        "medical device gateway",
        groups=("medical_device", "medical_gateway", "iomt", "hl7"),
        assets=("device gateway", "medical gateway"),
    ),
    _Device("WAF", groups=("modsecurity", "waf", "aws_waf", "imperva", "fortiweb"), assets=("waf",)),
    _Device(
        "cloud storage gateway",
        groups=(
            *("cloud_storage", "aws_s3", "s3", "aws_macie", "nextcloud", "owncloud"),
            *("onedrive", "sharepoint", "sharepointfileoperation"),
        ),
        assets=("storage gateway", "cloud gateway"),
    ),
    _Device("firewall", groups=("firewall",), families=(Family.FIREWALL,)),
    _Device(
        "endpoint security",
        groups=("windows", "sysmon", "syscheck", "rootcheck", "virustotal"),
        families=(Family.WINDOWS, Family.INTEGRITY, Family.ANTIVIRUS),
    ),
)


class _Sign(Struct, frozen=True):
    groups: tuple[str, ...] = ()
    techniques: tuple[str, ...] = ()
    tactics: tuple[str, ...] = ()
    words: tuple[str, ...] = ()
    assets: tuple[str, ...] = ()
    objects: tuple[str, ...] = ()
    extensions: tuple[str, ...] = ()

    def fits_rule(self, rule: Rule, assets: tuple[Asset, ...]) -> bool:
        return (
            self != _Sign()
            and (not self.groups or shared(self.groups, rule.groups))
            and (not self.techniques or shared(self.techniques, with_parents(rule.techniques)))
            and (not self.tactics or shared(self.tactics, rule.tactics))
            and (not self.words or mentions(rule.signature, self.words))
            and (not self.assets or any(mentions(asset.name, self.assets) for asset in assets))
        )

    def fits_object(self, name: str) -> bool:
        return (not self.extensions or shared(self.extensions, name.rsplit(".", 1)[1:])) and (
            not self.objects or mentions(name, self.objects)
        )


class _Kind(Struct, frozen=True):
    kind: str
    next_step: str = ""
    when: tuple[_Sign, ...] = ()


def _read(path: Path) -> tuple[_Kind, ...]:
    return to_record(read_yaml(path) or [], tuple[_Kind, ...], str(path))


class AttackKinds:
    """A site's file changes the shipped kinds that it names. Its own kinds are tried first."""

    def __init__(self, site_file: Path | None = None) -> None:
        self._kinds = {kind.kind.lower(): kind for kind in _read(Path(__file__).with_suffix(".yaml"))}
        edits = _read(site_file) if site_file else ()
        self._site_steps = {edit.kind.lower(): edit.next_step for edit in edits if edit.next_step}
        for edit in edits:
            if old := self._kinds.get(edit.kind.lower()):
                self._kinds[edit.kind.lower()] = structs.replace(old, when=edit.when or old.when)
            else:
                self._kinds = {edit.kind.lower(): edit} | self._kinds
        # Objects differ from alert to alert, so only the part that depends on the rule is remembered.
        self._candidates = lru_cache(maxsize=8192)(self._fitting_the_rule)

    def _fitting_the_rule(self, rule: Rule, assets: tuple[Asset, ...]) -> list[tuple[str, _Sign]]:
        return [
            (kind.kind, sign) for kind in self._kinds.values() for sign in kind.when if sign.fits_rule(rule, assets)
        ]

    def of(self, rule: Rule, assets: tuple[Asset, ...], event: Event = _NO_EVENT) -> str:
        for kind, sign in self._candidates(rule, assets):
            if sign.fits_object(event.object):
                return kind
        return OTHER

    def site_step(self, kind: str) -> str:
        """The site's own next step for this kind, or else "". It comes before any that is shipped."""
        return self._site_steps.get(kind.lower() if kind.lower() in self._kinds else OTHER, "")

    def next_step(self, kind: str, clues: Clues = _NO_CLUES) -> str:
        """The site's own step, or else the most exact advice that is shipped. Empty if nothing fits."""
        if own := self.site_step(kind):
            return own
        kind = kind.lower() if kind.lower() in self._kinds else OTHER
        of_kind = self._kinds[kind].next_step
        advice = advice_for(clues)
        if advice and (advice.before_kinds or not of_kind):
            return advice.next_step
        return of_kind or self.site_step(OTHER)


@lru_cache(maxsize=4096)
def device(rule: Rule, assets: tuple[Asset, ...], family: Family = Family.OTHER) -> str:
    """Which kind of device reported an alert, if any. `assets` are those of the reporting host."""
    for known in _DEVICES:
        is_named = any(mentions(asset.name, known.assets) for asset in assets)
        if is_named or family in known.families or shared(known.groups, rule.groups):
            return known.name
    return ""
