"""The addresses and hosts that no response may cut off. An attacker can often choose the address that is logged."""

import socket
from contextlib import suppress
from functools import cache
from ipaddress import ip_address
from urllib.parse import urlsplit

from rules.assets import Asset, Inventory
from rules.subnets import networks
from triage.config import Config
from triage.responses.scenes import Scene
from triage.store import Store
from triage.store.agents import Agents
from wazuh_integration.addresses import address, is_nowhere
from wazuh_integration.alert import Host
from wazuh_integration.server_api import MANAGER

# Addresses that are set aside for documentation, and so belong to no machine.
_NOBODYS = {socket.AF_INET: "192.0.2.254", socket.AF_INET6: "2001:db8::fe"}


class Protection:
    """With `resolve`, the names of Wazuh's servers in the config are looked up, which can take time."""

    def __init__(self, config: Config, store: Store, inventory: Inventory, resolve: bool) -> None:
        self._agents, self._inventory = Agents(store), inventory
        self._hosts_at = cache(self._agents.hosts_at)
        self._never = [network for entry in config.never_block for network in networks(entry)]
        names = [urlsplit(server.url).hostname or "" for server in (config.wazuh_api, config.indexer) if server]
        self._servers = {ip for name in names for ip in (_addresses_of(name) if resolve else [address(name)])}

    def of_address(self, ip: str) -> str:
        """Why the address may not be blocked, as a clause, or empty."""
        if is_nowhere(ip) or ip_address(ip).is_multicast or ip == "255.255.255.255":
            return f"{ip} is a loopback, multicast or broadcast address"
        if self._is_listed(ip):
            return f"{ip} is in `never_block`"
        if self._is_a_servers(ip):
            return f"{ip} is an address of the Wazuh manager or its indexer"
        asset = self._core_asset_at(ip)
        return f"{ip} is an address of the core asset {asset.name}" if asset else ""

    def of_host(self, scene: Scene) -> str:
        """Why nothing may be done to the host as a whole, such as isolating it."""
        shown, ip = scene.shown, scene.address
        if shown.host == shown.node or (ip and self._is_a_servers(ip)):
            return f"{shown.host} is the Wazuh manager or its indexer"
        return f"{shown.host} is in `never_block`" if ip and self._is_listed(ip) else ""

    def concerns_a_core_asset(self, scene: Scene) -> bool:
        is_named = any(asset.core for asset in self._inventory.of(scene.alert))
        return is_named or bool(scene.address and self._core_asset_at(scene.address))

    def _core_asset_at(self, ip: str) -> Asset | None:
        """An inventory often knows a core system by its name or label alone."""
        agents = (Host(each.id, each.name) for each in self._agents.at(ip))
        known = [Host(ip, ip, ip), *(host for _, host in self._hosts_at(ip)), *agents]
        return next((asset for host in known for asset in self._inventory.of_host(host) if asset.core), None)

    def _is_a_servers(self, ip: str) -> bool:
        is_manager = any(agent.id == MANAGER for agent in self._agents.at(ip))
        is_a_node = any(host.name == node for node, host in self._hosts_at(ip))
        return is_manager or is_a_node or ip in self._servers or _is_this_machines(ip)

    def _is_listed(self, ip: str) -> bool:
        return any(ip_address(ip) in network for network in self._never)


def _addresses_of(name: str) -> list[str]:
    with suppress(OSError, UnicodeError):
        return [address(str(found[4][0])) for found in socket.getaddrinfo(name, None)]
    return []


def _is_this_machines(ip: str) -> bool:
    """Only a machine's own addresses can be bound, unless it is set to allow any, as for a load balancer."""
    family = socket.AF_INET6 if ":" in ip else socket.AF_INET
    return _can_bind(family, ip) and not _can_bind(family, _NOBODYS[family])


def _can_bind(family: socket.AddressFamily, ip: str) -> bool:
    with suppress(OSError), socket.socket(family, socket.SOCK_DGRAM) as probe:
        probe.bind((ip, 0))
        return True
    return False
