"""Which addresses may be fetched. Search results are chosen by strangers, who must not reach inside."""

import ipaddress
import socket
from typing import Any

import httpx

# IPv6 ranges whose last four bytes are an IPv4 address: mapped, compatible and NAT64.
_CARRY_IPV4 = tuple(map(ipaddress.ip_network, ("::ffff:0:0/96", "::/96", "64:ff9b::/96")))
# IANA's special-purpose ranges that `ipaddress` takes for global, wholly or in part, in some Python.
_SPECIAL = tuple(
    map(ipaddress.ip_network, ("192.0.0.0/24", "192.88.99.0/24", "2001::/23", "2002::/16", "3fff::/20"))
)


class Refused(Exception):
    """An address or an answer that trying again would not mend."""


def is_public(address: str) -> bool:
    parsed = ipaddress.ip_address(address)
    if isinstance(parsed, ipaddress.IPv6Address):
        if any(parsed in network for network in _CARRY_IPV4):
            parsed = ipaddress.IPv4Address(parsed.packed[-4:])
        elif parsed.is_site_local or parsed.is_reserved:
            return False
    return parsed.is_global and not parsed.is_multicast and not any(parsed in each for each in _SPECIAL)


def resolve(host: str) -> list[str]:
    return [str(found[4][0]) for found in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)]


def is_named(url: httpx.URL, named: httpx.URL) -> bool:
    """Whether this is the server that the user named, or its secure twin. Other ports are other servers."""
    upgraded = url.scheme == "https" and url.port is None
    return url.raw_host == named.raw_host and (upgraded or url.port == named.port)


def check_public(url: httpx.URL) -> None:
    """Refuse all but web addresses whose every IP address is public."""
    if url.scheme not in ("http", "https") or not url.raw_host:
        raise Refused("it is not a web address")
    if not all(map(is_public, resolve(url.raw_host.decode()))):
        raise Refused(f"{url.netloc.decode()} is a private or local address")


class PeerCheck:
    """An httpx trace that hangs up, before a byte is sent, on a name that has just turned private."""

    def __init__(self, url: httpx.URL) -> None:
        self._host = url.raw_host.decode()
        self._is_direct = True

    def __call__(self, event: str, details: dict[str, Any]) -> None:
        if event == "connection.connect_tcp.started":
            self._is_direct = details["host"] == self._host  # Otherwise the peer is the user's own proxy.
        elif event == "connection.connect_tcp.complete" and self._is_direct:
            stream = details["return_value"]
            if not is_public(stream.get_extra_info("server_addr")[0]):
                stream.close()
                raise Refused(f"{self._host} is a private or local address")
