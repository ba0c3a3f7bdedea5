"""Believes what trusted proxies say of a request's address and scheme, and nobody else."""

from collections.abc import Iterable, Sequence
from ipaddress import IPv4Network, IPv6Network, ip_address
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from waitress.proxy_headers import proxy_headers_middleware

_HEADERS = {"x-forwarded-for", "x-forwarded-proto"}


def behind(proxies: Sequence[IPv4Network | IPv6Network], app: WSGIApplication) -> WSGIApplication:
    """Waitress itself can trust only one address, or all."""
    proxied: WSGIApplication = proxy_headers_middleware(app, "*", trusted_proxy_headers=_HEADERS)
    direct: WSGIApplication = proxy_headers_middleware(app)

    def route(request: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        peer = ip_address(request["REMOTE_ADDR"])
        peer = getattr(peer, "ipv4_mapped", None) or peer
        return (proxied if any(peer in x for x in proxies) else direct)(request, start_response)

    return route
