"""An alert together with what the site knows about it before any decision."""

from msgspec import Struct, field

from rules.assets import Asset, Inventory
from rules.attack_kinds import AttackKinds, device
from rules.indicators import Indicators
from rules.sigma.detections import Detections
from rules.sigma.shipped import shipped_detections
from wazuh_integration.alert import Alert


class EnrichedAlert(Struct, frozen=True):
    alert: Alert
    assets: tuple[Asset, ...] = ()
    core: bool = False
    kind: str = "other"
    # The listed indicators in the alert, each with the name of its list.
    indicators: tuple[tuple[str, str], ...] = ()
    # Those of `assets` that are the host's own, and not those of the source or destination.
    own_assets: tuple[Asset, ...] = ()

    @property
    def device(self) -> str:
        return device(self.alert.rule, self.own_assets, self.alert.event.family)


class Knowledge(Struct, frozen=True):
    inventory: Inventory
    kinds: AttackKinds
    indicators: Indicators
    detections: Detections = field(default_factory=shipped_detections)

    def enrich(self, alert: Alert) -> EnrichedAlert:
        assets = self.inventory.of(alert)
        core = bool(assets) and assets[0].core
        own = self.inventory.of_host(alert.host) if assets else ()
        kind = self.kinds.of(alert.rule, assets, alert.event)
        return EnrichedAlert(alert, assets, core, kind, self.indicators.within(alert), own)
