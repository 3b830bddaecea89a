"""The address guard: a page is fetched only from a public address."""

import socket
from collections.abc import Callable, Sequence
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

from drp._net.failures import NetError
from drp._threads import within

Resolver = Callable[[str, int], list[str]]

_RESOLVING_SECONDS = 4
_NAT64 = ip_network("64:ff9b::/96")
_GLOBAL_IPV6 = ip_network("2000::/3")


def resolve(host: str, port: int) -> list[str]:
    try:
        found = within(_RESOLVING_SECONDS, lambda: socket.getaddrinfo(host, port, type=socket.SOCK_STREAM))
    except (OSError, UnicodeError) as error:
        raise NetError("unreachable", "its name could not be resolved") from error
    return list(dict.fromkeys(str(entry[4][0]) for entry in found))


def is_public(address: str) -> bool:
    ip = ip_address(address)
    if isinstance(ip, IPv6Address):
        # These carry an IPv4 address, and it is that one which gets the traffic.
        inner = ip.ipv4_mapped or ip.sixtofour or (IPv4Address(ip.packed[-4:]) if ip in _NAT64 else None)
        return is_public(str(inner)) if inner else ip in _GLOBAL_IPV6 and ip.is_global
    return ip.is_global and not ip.is_multicast and ip not in ip_network("192.0.0.0/24")


class AddressGuard:
    def __init__(self, allowed: Sequence[str], resolver: Resolver = resolve) -> None:
        """`allowed` holds exceptions: host names, addresses, either with a port, and networks."""
        self._allowed, self._resolver = {entry.lower() for entry in allowed}, resolver
        self._networks = []
        for entry in allowed:
            with suppress(ValueError):
                self._networks.append(ip_network(entry, strict=False))

    def allows(self, host: str, port: int) -> bool:
        """Whether the user made an exception for this name or address."""
        name = host.lower().rstrip(".")
        if self._allowed & {name, f"{name}:{port}", f"[{name}]", f"[{name}]:{port}"}:
            return True
        with suppress(ValueError):
            return any(ip_address(name) in network for network in self._networks)
        return False

    def addresses(self, host: str, port: int) -> list[str]:
        """Where a connection may go. One private address among a name's answers bars them all."""
        found = self._resolver(host, port)
        if not self.allows(host, port) and not all(is_public(a) or self.allows(a, port) for a in found):
            raise NetError("barred", "its address is not public; DRP_ALLOW_HOSTS makes exceptions")
        return found

    def check_for_proxy(self, host: str, port: int) -> None:
        """Behind a proxy, outside names often do not resolve. Those are left to it, unless they look local."""
        try:
            self.addresses(host, port)
        except NetError as error:
            is_local = "." not in host.strip(".") or host.rstrip(".").endswith((".local", ".internal", ".localhost"))
            if error.kind == "barred" or (is_local and not self.allows(host, port)):
                raise
