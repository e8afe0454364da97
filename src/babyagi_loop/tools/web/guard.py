"""Keeps requests off this machine and its private networks."""

import socket
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

import httpx

from ...sandbox import ToolError
from .options import Options

_GLOBAL_UNICAST = ip_network("2000::/3")
_NAT64 = ip_network("64:ff9b::/96")
_MAX_ADDRESSES = 4


def is_public(text: str) -> bool:
    """Returns whether an IP address is public. An IPv6 address that embeds an IPv4 one is judged by that one."""
    address = ip_address(text)
    if isinstance(address, IPv6Address):
        carried = IPv4Address(address.packed[-4:]) if address in _NAT64 else address.ipv4_mapped or address.sixtofour
        if carried is None:
            return address in _GLOBAL_UNICAST and address.is_global
        address = carried
    return address.is_global and not address.is_multicast


def port_of(url: httpx.URL) -> int:
    return url.port if url.port is not None else 443 if url.scheme == "https" else 80


class GuardedTransport(httpx.HTTPTransport):
    """Resolves a name once and connects to the very address it checked, so a second answer cannot differ."""

    def __init__(self, options: Options) -> None:
        # The pool keys connections by address, so a reused one would accept one name's certificate for another name.
        super().__init__(limits=httpx.Limits(max_keepalive_connections=0))
        self._options = options

    def handle_request(self, request: httpx.Request) -> httpx.Response:
        *others, last = self._addresses(request.url)
        for address in others:
            try:
                return self._send(request, address)
            except (httpx.ConnectError, httpx.ConnectTimeout):
                continue
        return self._send(request, last)

    def _addresses(self, url: httpx.URL) -> list[str]:
        if url.scheme not in ("http", "https") or not url.host:
            raise ToolError("Only http:// and https:// addresses can be fetched")
        port = port_of(url)
        if not 0 < port < 65536:
            raise ToolError(f"Not a valid address: there is no port {port}")
        try:
            found = socket.getaddrinfo(url.raw_host.decode(), port, type=socket.SOCK_STREAM)
        except (OSError, UnicodeError):
            raise ToolError(f"Cannot find the host {url.host}: a wrong name, or no network") from None
        addresses = list(dict.fromkeys(str(entry[4][0]) for entry in found))
        allowed = any(self._options.allows(host, port) for host in (url.host, url.raw_host.decode()))
        if not allowed and not all(map(is_public, addresses)):
            raise ToolError(
                f"Refused: {url.netloc.decode()} is not a public address. The user can allow it in BABYAGI_ALLOW_HOSTS"
            )
        return addresses[:_MAX_ADDRESSES]

    def _send(self, request: httpx.Request, address: str) -> httpx.Response:
        """Sends the request to this address, keeping the name for the Host header and the certificate check."""
        extensions = {**request.extensions, "sni_hostname": request.url.raw_host.decode()}
        url = request.url.copy_with(host=address)
        return super().handle_request(
            httpx.Request(request.method, url, headers=request.headers, stream=request.stream, extensions=extensions)
        )
