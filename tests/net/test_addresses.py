"""The guard is given its resolver and its network, so nothing here connects to anything."""

import threading
from ipaddress import IPv4Address

import httpcore2
import pytest
from hypothesis import given
from hypothesis import strategies as st

from drp._net import NetError
from drp._net.addresses import AddressGuard, is_public
from drp._net.transport import PinnedBackend

PUBLIC = "93.184.216.34"
PRIVATE = """127.0.0.1 127.9.9.9 10.1.2.3 172.16.0.1 192.168.1.1 169.254.169.254 100.64.0.1 0.0.0.0 224.0.0.1
255.255.255.255 192.0.0.192 198.18.0.1 ::1 :: fe80::1 fe80::1%eth0 fd00::1 fec0::1 ff02::1 ::ffff:127.0.0.1
::127.0.0.1 64:ff9b::a00:1 2002:7f00:1:: 2001:db8::1""".split()


def answering(*addresses):
    return lambda host, port: list(addresses)


@pytest.mark.parametrize("address", PRIVATE)
def test_a_private_address_is_barred_even_beside_a_public_one(address):
    with pytest.raises(NetError, match="DRP_ALLOW_HOSTS") as raised:
        AddressGuard([], answering(PUBLIC, address)).addresses("example.org", 80)
    assert raised.value.kind == "barred"


@pytest.mark.parametrize("address", [PUBLIC, "2606:2800:220:1::1", "64:ff9b::808:808"])
def test_a_public_address_passes(address):
    assert AddressGuard([], answering(address)).addresses("example.org", 443) == [address]


@given(st.integers(0, 2**32 - 1))
def test_wrapping_an_address_in_ipv6_changes_nothing(number):
    address = IPv4Address(number)
    wrapped = [f"::ffff:{address}", f"64:ff9b::{address}", f"2002:{number >> 16:x}:{number & 0xFFFF:x}::1"]
    assert set(map(is_public, wrapped)) == {is_public(str(address))}


@pytest.mark.parametrize("entry", ["wiki.corp", "WIKI.corp:8080", "10.0.0.5", "10.0.0.5:8080", "10.0.0.0/8"])
def test_exceptions(entry):
    assert AddressGuard([entry], answering("10.0.0.5")).addresses("wiki.corp", 8080) == ["10.0.0.5"]


@pytest.mark.parametrize("entry", ["corp", "wiki.corp:80", "10.0.0.50", "10.1.0.0/16"])
def test_an_exception_is_no_wider_than_it_says(entry):
    with pytest.raises(NetError):
        AddressGuard([entry], answering("10.0.0.5")).addresses("wiki.corp", 8080)


def test_the_connection_goes_to_the_address_that_was_checked():
    answers, connected = iter([[PUBLIC], ["127.0.0.1"]]), []

    class Network(httpcore2.NetworkBackend):
        def connect_tcp(self, host, *_):
            connected.append(host)

    network = PinnedBackend(AddressGuard([], lambda *_: next(answers)).addresses, Network(), threading.Event())
    network.connect_tcp("rebinding.example", 80)
    with pytest.raises(NetError):
        network.connect_tcp("rebinding.example", 80)
    assert connected == [PUBLIC]


def test_behind_a_proxy_only_outside_names_may_go_unresolved():
    def fails(*_):
        raise NetError("unreachable", "no such name")

    AddressGuard([], fails).check_for_proxy("example.org", 443)
    for guard, host in [
        (AddressGuard([], fails), "intranet"),
        (AddressGuard([], answering("10.0.0.5")), "example.org"),
    ]:
        with pytest.raises(NetError):
            guard.check_for_proxy(host, 80)


def test_a_vpns_made_up_addresses_are_barred_with_the_cure():
    def resolver(host, port):
        return ["198.18.0.7"]

    with pytest.raises(NetError, match=r"VPN.*DRP_ALLOW_HOSTS=198\.18\.0\.0/15"):
        AddressGuard([], resolver).addresses("example.org", 443)
    assert AddressGuard(["198.18.0.0/15"], resolver).addresses("example.org", 443) == ["198.18.0.7"]


@pytest.mark.parametrize(
    ("address", "is_private"), [("10.0.0.5", True), ("93.184.216.34", False), ("198.18.0.7", False)]
)
def test_an_allowed_host_is_still_private_by_its_address(address, is_private):
    guard = AddressGuard(["wiki.example.org"], lambda host, port: [address])
    assert guard.is_private("wiki.example.org", 443) == is_private
