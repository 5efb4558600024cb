"""The HTTP socket, and the rule that only a token opens it to other machines."""

import os
import socket
from ipaddress import ip_address

from wordtide.errors import SettingsError
from wordtide.settings import Settings


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def listen(settings: Settings) -> socket.socket:
    host, port = settings.host, settings.port
    if not settings.token and not is_loopback(host):
        raise SettingsError(
            f"set WORDTIDE_TOKEN to listen on {host}, which is not a loopback address"
        )
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET, backlog=512
        )
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno and error.errno > 0 else "unknown host"
        raise SettingsError(
            f"cannot listen on {host} port {port}: {reason}; choose another with --port or --host"
        ) from error
    # Connections inherit this. Without it, a reply sent in two writes waits 40 ms for an ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _reachable_host(settings: Settings) -> str:
    return {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(settings.host, settings.host)


def address_of(settings: Settings) -> str:
    host = _reachable_host(settings)
    return f"http://{f'[{host}]' if ':' in host else host}:{settings.port}"


def is_listening(settings: Settings) -> bool:
    try:
        socket.create_connection((_reachable_host(settings), settings.port), 1).close()
    except OSError:
        return False
    return True
