"""Who may write, and what may be shown. Fava itself checks neither Origin nor Host."""

import ipaddress
from typing import NamedTuple
from urllib.parse import urlsplit

from flask import current_app, request

from beanrecon.core.errors import Refusal

_FOREIGN = "Only Fava's own page may write to the ledger, so nothing was done."


class Forbidden(Refusal):
    """A request that did not come from our own page."""


class _Address(NamedTuple):
    name: str
    port: int | None

    def __str__(self) -> str:
        name = f"[{self.name}]" if ":" in self.name else self.name
        return f"{name}:{self.port}" if self.port else name


def is_incognito() -> bool:
    """Whether Fava runs with --incognito."""
    return bool(current_app.config["INCOGNITO"])


def is_read_only() -> bool:
    """Whether Fava runs with --read-only. The only trace of that is the hook with which it refuses a POST."""
    return any(hook.__name__ == "_read_only" for hook in current_app.before_request_funcs[None])


def check_write(config: object) -> None:
    """Refuse a request that another site made, or that came from a name which another site may own.

    A site can point its own name at this machine, and is then "the same origin". So the name must be one that
    nobody else controls: localhost, an address, or one of the `hosts` in the extension's config.
    """
    listed = _listed_hosts(config)
    # Browsers send Sec-Fetch-Site only over https and to loopback.
    site = request.headers.get("Sec-Fetch-Site")
    if site not in (None, "same-origin"):
        raise Forbidden(f"{_FOREIGN} Open Fava in a tab of its own, and try again there.")
    origin, host = _address(request.headers.get("Origin", "")), _address(f"//{request.host}")
    if not (origin and host):
        raise Forbidden(
            f"{_FOREIGN} The request doesn't say which page it came from. If there is a proxy in front of "
            "Fava, have it pass on the Origin and Host headers."
        )
    if origin == host and _is_unowned(origin.name):
        return
    # A proxy may pass a request on under Fava's own address or without the port, so Host needn't agree.
    # Where it names another port of the same machine, the page is another server's.
    other_port = site is None and host.name == origin.name and host.port not in (None, origin.port)
    if str(origin) in listed or (origin.name in listed and not other_port):
        return
    raise Forbidden(
        f"{_FOREIGN} If {origin} is where you open Fava, list it at the end of the fava-extension line, "
        f"as in \"{{'hosts': ['{origin}']}}\", and restart Fava."
    )


def _address(url: str) -> _Address | None:
    try:
        parts = urlsplit(url)
        return _Address(parts.hostname, parts.port) if parts.hostname else None
    except ValueError:
        return None


def _listed_hosts(config: object) -> set[str]:
    if config is None:
        return set()
    hosts = config.get("hosts", []) if isinstance(config, dict) and set(config) <= {"hosts"} else None
    if not isinstance(hosts, list | tuple):
        raise Forbidden(
            "The extension's only setting is a list of names: \"{'hosts': ['books.example']}\". "
            "Correct the fava-extension line, and restart Fava."
        )
    return {str(name).lower() for name in hosts}


def _is_unowned(name: str) -> bool:
    try:
        ipaddress.ip_address(name)
    except ValueError:
        return f".{name}".endswith(".localhost")
    return True
