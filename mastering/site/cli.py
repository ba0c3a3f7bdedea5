"""Defines the `samewise` command.

Each subcommand imports what it needs, so that all start quickly.
"""

import argparse
import atexit
import gc
import getpass
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from mastering.engine.core.allocator import reuse_freed_memory
from mastering.engine.core.errors import InputError
from mastering.site import link_command, resolve_command
from mastering.site.resolve_command import number_up_to


def main() -> None:
    # Our matrices are small, so threads only cost time, and their sums differ with their number.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("OMP_WAIT_POLICY", "passive")  # or an idle thread spins on its core
    atexit.register(gc.freeze)  # or else exiting searches the libraries' many objects for cycles
    parser, commands = _parser()
    try:
        if len(sys.argv) > 1 and sys.argv[1] not in commands and not sys.argv[1].startswith("-"):
            _django_command()
        else:
            options = vars(parser.parse_args())
            options.pop("run")(**options)
    except InputError as error:
        sys.exit(f"samewise: {error}")
    except OSError as error:
        sys.exit(f"samewise: {error.filename or 'Error'}: {error.strerror or error}.")
    except KeyboardInterrupt:
        sys.exit(130)


def _parser() -> tuple[argparse.ArgumentParser, set[str]]:
    parser = argparse.ArgumentParser(
        prog="samewise",
        description="Finds which records are the same person, company or thing.",
        epilog="Django's own commands, such as changepassword, work too.",
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(name: str, run: Callable[..., None], summary: str) -> argparse.ArgumentParser:
        subparser = commands.add_parser(name, help=summary, description=summary)
        subparser.set_defaults(run=run)
        return subparser

    serve = command("serve", _serve, "Run the web app, its workers and its database.")
    web = command("web", partial(_part, "web"), "Run only the web server.")
    for each in (serve, web):
        each.add_argument("--host", default="127.0.0.1", help="the address to listen on")
        each.add_argument("--port", type=number_up_to(65_535), default=8000)
    serve.add_argument("--demo", action="store_true", help="add a generated sample project")
    worker = command("worker", partial(_part, "worker"), "Run only a worker.")
    worker.add_argument("queue", choices=("jobs", "learner"))
    for each in (worker, command("beat", partial(_part, "beat"), "Run only the schedules.")):
        each.add_argument("--alive-file", type=Path, metavar="FILE", help="touched while it runs")
    for each in (
        command("backup", _backup, "Write the whole installation to a file, while it runs."),
        command("restore", _restore, "Fill a new installation from a backup."),
    ):
        each.add_argument("file", type=Path, metavar="FILE")

    summary = "Cluster files, with no server and no database."
    resolve_command.add_options(command("resolve", resolve_command.run, summary))

    summary = "Find each row of a file in a reference list, with no server and no database."
    link_command.add_options(command("link", link_command.run, summary))

    rule_set = command("rule-set", _rule_set, "Print a set of graded rules, to edit a copy.")
    rule_set.add_argument("name", choices=("consumer", "business"))

    refresh = command("refresh", _refresh, "Bring new data into a project's source.")
    refresh.add_argument("project", type=number_up_to(2**62), metavar="PROJECT", help="its number")
    refresh.add_argument("source", metavar="SOURCE")
    refresh.add_argument(
        "file", type=Path, nargs="?", metavar="FILE", help="default: its watched folder or query"
    )
    refresh.add_argument("--mode", choices=("replace", "upsert"))
    refresh.add_argument("--confirm", action="store_true", help="go on where it would halt")
    refresh.add_argument(
        "--column",
        nargs=2,
        action="append",
        default=[],
        metavar=("NEW", "OLD"),
        help='with --confirm: the column NEW was called OLD, or with "" is a new one',
    )
    refresh.add_argument("--user", default="", help="in whose name; default: its first manager")

    adduser = command("adduser", _add_user, "Create a user.")
    adduser.add_argument("name", metavar="NAME")
    adduser.add_argument("--no-input", action="store_true", help="with no password: tokens only")

    command("token", _token, "Print a new API token.").add_argument("name", metavar="NAME")
    return parser, set(commands.choices)


def _require_linux() -> None:
    if sys.platform != "linux":
        raise InputError(
            "The server needs Linux. Run it in Docker, or on Windows in WSL. "
            "`samewise resolve` and `samewise link` need no server."
        )


def _serve(**options: Any) -> None:
    _require_linux()
    from mastering.site.serve import serve

    serve(**options)


def _part(name: str, **options: Any) -> None:
    _require_linux()
    if name == "worker":
        reuse_freed_memory()
    from mastering.site import parts

    getattr(parts, name)(**options)


def _backup(file: Path) -> None:
    with _django(migrated=False):  # as it is, for a backup before an upgrade
        from mastering.site.backup import back_up

        back_up(file)
    print(f"Wrote {file}.", file=sys.stderr)


def _restore(file: Path) -> None:
    with _django(migrated=False):
        from mastering.site.backup import restore

        restore(file)
    print(f"Restored {file}.", file=sys.stderr)


def _rule_set(name: str) -> None:
    from mastering.engine.graded.files import shipped_file

    sys.stdout.buffer.write(shipped_file(name))


def _refresh(**options: Any) -> None:
    with _django(migrated=True):
        from mastering.upkeep.command import refresh

        refresh(**options)


def _add_user(name: str, no_input: bool) -> None:
    password = None if no_input else _ask_password()
    with _django(migrated=True):
        from mastering.projects.services.accounts import create_user

        create_user(name, password)
    print(f"Created the user {name}.", file=sys.stderr)


def _ask_password() -> str:
    try:
        password, again = getpass.getpass("Password: "), getpass.getpass("Password again: ")
    except EOFError:
        raise InputError("No password was given. --no-input creates a user without one.") from None
    if password != again:
        raise InputError("The two passwords differ.")
    return password


def _token(name: str) -> None:
    with _django(migrated=True):
        from mastering.projects.services.tokens import create_token

        print(create_token(name))


def _django_command() -> None:
    from django.core.management import execute_from_command_line

    with _django(migrated=False):
        execute_from_command_line()


@contextmanager
def _django(*, migrated: bool) -> Iterator[None]:
    _require_linux()
    from mastering.site.database import django_with_database, migrate
    from mastering.site.home import open_home

    with django_with_database(open_home()):
        if migrated:
            migrate()
        yield
