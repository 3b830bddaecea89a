"""The address guard: a page is fetched only from a public address."""

import socket
from collections.abc import Callable, Sequence
from contextlib import suppress
from ipaddress import IPv4Address, ip_address, ip_network

from drp._net.failures import NetError
from drp._threads import call_with_timeout

Resolver = Callable[[str, int], list[str]]

_RESOLVING_SECONDS = 4
_NAT64 = ip_network("64:ff9b::/96")
_FAKE_ADDRESSES = ip_network("198.18.0.0/15")  # some VPNs answer every name from this range
_LOCAL_DOMAINS = (".local", ".internal", ".localhost", ".lan", ".home", ".home.arpa", ".corp", ".intranet")
_GLOBAL_IPV6 = ip_network("2000::/3")


def resolve(host: str, port: int) -> list[str]:
    """Return a host's addresses from the system's resolver. Raises NetError."""
    try:
        found = call_with_timeout(_RESOLVING_SECONDS, lambda: socket.getaddrinfo(host, port, type=socket.SOCK_STREAM))
    except (OSError, UnicodeError) as error:
        raise NetError("unreachable", "its name could not be resolved") from error
    return list(dict.fromkeys(str(entry[4][0]) for entry in found))


def is_public(address: str) -> bool:
    ip = ip_address(address)
    if isinstance(ip, IPv4Address):
        return ip.is_global and not ip.is_multicast and ip not in ip_network("192.0.0.0/24")
    # These carry an IPv4 address, and it is that one which gets the traffic.
    inner = IPv4Address(ip.packed[-4:]) if ip in _NAT64 else ip.ipv4_mapped or ip.sixtofour
    if inner:
        return is_public(str(inner))
    return ip in _GLOBAL_IPV6 and ip.is_global


def _is_fake(address: str) -> bool:
    return ip_address(address) in _FAKE_ADDRESSES


def _looks_local(host: str) -> bool:
    name = host.lower().strip(".")
    return "." not in name or name.endswith(_LOCAL_DOMAINS)


class AddressGuard:
    """Decides which addresses may be connected to. `allowed` holds hosts, with or without a port, and networks."""

    def __init__(self, allowed: Sequence[str], resolver: Resolver = resolve) -> None:
        self._allowed, self._resolver = {entry.lower() for entry in allowed}, resolver
        self._networks = []
        for entry in allowed:
            with suppress(ValueError):
                self._networks.append(ip_network(entry, strict=False))

    def allows(self, host: str, port: int) -> bool:
        """Return whether the user made an exception for this name or address."""
        name = host.lower().rstrip(".")
        if self._allowed & {name, f"{name}:{port}", f"[{name}]", f"[{name}]:{port}"}:
            return True
        with suppress(ValueError):
            return any(ip_address(name) in network for network in self._networks)
        return False

    def addresses(self, host: str, port: int) -> list[str]:
        """Return where a connection may go. Raises NetError if any of the name's addresses is private."""
        found = self._resolver(host, port)
        if not self.allows(host, port) and not all(is_public(a) or self.allows(a, port) for a in found):
            if all(map(_is_fake, found)):
                cure = f"if you use one, set DRP_ALLOW_HOSTS={_FAKE_ADDRESSES}"
                raise NetError("barred", f"its address is of the kind that a VPN makes up; {cure}")
            raise NetError("barred", "its address is not public; DRP_ALLOW_HOSTS makes exceptions")
        return found

    def is_private(self, host: str, port: int) -> bool:
        """Return whether a host is on a private network, whatever exceptions the user made."""
        with suppress(ValueError):
            return not is_public(host)
        if _looks_local(host):
            return True
        try:
            found = self._resolver(host, port)
        except NetError:
            return self.allows(host, port)  # an exception by name marks a server of the user's own
        return not all(is_public(address) or _is_fake(address) for address in found)

    def check_for_proxy(self, host: str, port: int) -> None:
        """Raise NetError for a private host. A name that does not resolve passes, unless it looks local."""
        try:
            self.addresses(host, port)
        except NetError as error:  # behind a proxy, outside names often do not resolve
            if error.kind == "barred" or (_looks_local(host) and not self.allows(host, port)):
                raise
