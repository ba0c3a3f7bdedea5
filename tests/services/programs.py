"""Starts the real programs that `make test-services` installs. Each listens only on loopback."""

import os
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from tests.journeys.server import wait_for

PATH = os.pathsep.join([str(Path(sys.prefix, "services/bin")), "/usr/sbin", os.defpath])


@contextmanager
def running(command, port, folder, **environment):
    """It gets none of this machine's variables, and writes what it says to a log in the folder."""
    log, variables = folder / "program.log", {"PATH": PATH, "HOME": str(folder), **environment}

    def is_listening():
        assert process.poll() is None, log.read_text()
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with (
        log.open("w") as said,
        subprocess.Popen(command, stdout=said, stderr=said, env=variables, cwd=folder) as process,
    ):
        try:
            wait_for(is_listening)
            yield
        finally:
            process.kill()
