"""Runs the web server, for `serve` and for `samewise web`."""

import errno
import gc
import os
import socket
import threading
from importlib import import_module

from django.conf import settings

from mastering.engine.core.errors import InputError

_THREADS = 12


def bind(host: str, port: int) -> socket.socket:
    """Takes the port first of all, so that a taken one costs nothing.

    It listens only once all is ready.
    """
    listener = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET)
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    try:
        listener.bind((host, port))
    except OSError as error:
        listener.close()
        if error.errno == errno.EADDRINUSE:
            raise InputError(
                f"Port {port} is already in use. Choose another with --port."
            ) from error
        raise InputError(f"Cannot listen on {host}, port {port}: {error.strerror}.") from error
    if not os.environ.get("SAMEWISE_URL"):
        os.environ.setdefault("SAMEWISE_ALLOWED_HOSTS", "*" if host in ("0.0.0.0", "::") else host)
    return listener


def welcome_admin() -> None:
    from mastering.projects.services.accounts import ADMIN, create_first_admin

    if password := create_first_admin():
        print(f"Sign in as {ADMIN}. This is shown only once.\nPassword: {password}", flush=True)
    else:
        print(
            f"Sign in as {ADMIN}. `samewise changepassword {ADMIN}` sets a new password.",
            flush=True,
        )


def start_web(host: str, listener: socket.socket) -> None:
    import waitress
    from django.urls import reverse

    from mastering.engine.reading.limits import MAX_FILE_BYTES
    from mastering.site.proxies import behind
    from mastering.site.wsgi import application

    reverse("projects")  # loads every view now, and not in the first request
    if not settings.OUTSIDE_BROKER_URL:
        import_module("mastering.site.broker")  # nor should the first upload wait for this
    gc.freeze()  # or each full collection would walk all those modules while requests wait
    server = waitress.create_server(
        behind(settings.TRUSTED_PROXIES, application),
        sockets=[listener],
        threads=_THREADS,
        max_request_body_size=2 * MAX_FILE_BYTES,
        clear_untrusted_proxy_headers=False,
    )
    threading.Thread(target=server.run, daemon=True).start()
    name = f"[{host}]" if ":" in host else host
    url = settings.PUBLIC_URL or f"http://{name}:{listener.getsockname()[1]}"
    print(f"Samewise is at {url}/ (Ctrl-C stops it)", flush=True)
