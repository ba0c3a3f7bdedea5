"""The `samewise` command. Each subcommand imports what it needs, so that all start quickly."""

import argparse
import getpass
import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from mastering.engine.core.errors import InputError
from mastering.engine.core.schema import DateOrder
from mastering.engine.reading.options import SEPARATOR_WORDS, RaggedRows, ReadOptions, RepeatedIds


def main() -> None:
    # Our matrices are small, so threads only cost time, and their sums differ with their number.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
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
        each.add_argument("--port", type=_number_up_to(65_535), default=8000)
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

    resolve = command("resolve", _resolve, "Cluster files, with no server and no database.")
    resolve.add_argument("files", type=Path, nargs="+", metavar="FILE")
    resolve.add_argument("--out", type=Path, required=True, metavar="DIR", help="where to write")
    resolve.add_argument(
        "--duplicate-free",
        action="append",
        default=[],
        metavar="SOURCE",
        help="a source, by its file's stem, that has no duplicates within it; repeatable",
    )
    resolve.add_argument("--labels", type=Path, metavar="FILE", help="a labels.csv to train on")
    resolve.add_argument("--config", type=Path, metavar="FILE", help="a project's settings.yaml")
    resolve.add_argument(
        "--decisions", type=Path, metavar="FILE", help="a project's decisions.json"
    )
    resolve.add_argument(
        "--rule",
        action="append",
        default=[],
        dest="rules",
        metavar="EXPRESSION",
        help="cluster by equality rules alone, such as 'name and (email or phone)'; repeatable",
    )
    _add_rule_options(resolve)
    resolve.add_argument("--seed", type=_number_up_to(2**31 - 1), help="default: 0")
    resolve.add_argument("--no-golden", action="store_true", help="do not write golden.csv")
    resolve.add_argument(
        "--prepared",
        action="store_true",
        dest="write_prepared",
        help="also write prepared.csv and ignored-values.csv",
    )
    resolve.add_argument(
        "--date-order",
        type=DateOrder,
        choices=list(DateOrder),
        help="for a column whose dates do not show it",
    )
    _add_reading_options(resolve)
    _add_engine_options(resolve)

    rule_set = command("rule-set", _rule_set, "Print a set of graded rules, to edit a copy.")
    rule_set.add_argument("name", choices=("consumer", "business"))

    refresh = command("refresh", _refresh, "Bring new data into a project's source.")
    refresh.add_argument("project", type=_number_up_to(2**62), metavar="PROJECT", help="its number")
    refresh.add_argument("source", metavar="SOURCE")
    refresh.add_argument(
        "file", type=Path, nargs="?", metavar="FILE", help="default: its watched folder or query"
    )
    refresh.add_argument("--mode", choices=("replace", "upsert"))
    refresh.add_argument("--confirm", action="store_true", help="go on where it would halt")
    refresh.add_argument("--user", default="", help="in whose name; default: its first manager")

    adduser = command("adduser", _add_user, "Create a user.")
    adduser.add_argument("name", metavar="NAME")
    adduser.add_argument("--no-input", action="store_true", help="with no password: tokens only")

    command("token", _token, "Print a new API token.").add_argument("name", metavar="NAME")
    return parser, set(commands.choices)


def _add_rule_options(command: argparse.ArgumentParser) -> None:
    graded = command.add_argument_group("graded rules", "RULES is consumer, business or a file.")
    for flag, summary in (
        ("--graded-rules", "match by these rules, and write graded-pairs.csv"),
        ("--groups", "add their households or companies to what another method finds"),
    ):
        graded.add_argument(flag, default="", metavar="RULES", help=summary)
    merging = command.add_argument_group("merge list", "Its criteria are in the --config file.")
    merging.add_argument(
        "--merge-list",
        action="store_true",
        help="also write merge-list.csv, suppressed.csv and match-patterns.csv",
    )
    merging.add_argument(
        "--exact-pass",
        action="append",
        default=[],
        dest="exact_passes",
        metavar="COLUMNS",
        help="also match records that agree on all of these, with commas between; repeatable",
    )
    for flag, summary in (
        ("--relationships", "pairs of related records, which are not to be merged"),
        ("--past-merges", "pairs that were merged before, as verified matches to train on"),
    ):
        merging.add_argument(flag, type=Path, metavar="FILE", help=summary)


def _add_reading_options(command: argparse.ArgumentParser) -> None:
    group = command.add_argument_group(
        "reading",
        "For every FILE: CSV or TSV (also gzipped), XLSX, Parquet, JSON Lines.",
    )
    for flag, metavar, summary in (
        ("--id-column", "NAME", "default: number the rows"),
        ("--separator", "CHARACTER", f"or {', '.join(SEPARATOR_WORDS)}; default: find it out"),
        ("--quote", "CHARACTER", "or none; default: find it out"),
        ("--encoding", "NAME", "default: UTF-8, UTF-16 or Windows-1252, whichever fits"),
        ("--sheet", "NAME", "default: the first that holds something"),
    ):
        group.add_argument(flag, default="", metavar=metavar, help=summary)
    group.add_argument(
        "--header-row", type=int, metavar="N", help="from 1, or 0 for none; default: find it out"
    )
    for flag, choices, rows in (
        ("--ragged-rows", RaggedRows, "rows that do not fit the header"),
        ("--repeated-ids", RepeatedIds, "rows whose id is repeated or missing"),
    ):
        group.add_argument(
            flag,
            choices=[choice.value for choice in choices],
            default="refuse",
            help=f"what to do with {rows}; default: refuse",
        )


def _add_engine_options(command: argparse.ArgumentParser) -> None:
    group = command.add_argument_group("large data")
    group.add_argument(
        "--memory-limit",
        type=_bytes,
        metavar="SIZE",
        help="such as 4GB; the rest waits on disk. On Spark, for each task",
    )
    group.add_argument(
        "--engine", choices=("duckdb", "spark"), help="default: duckdb, the embedded engine"
    )
    group.add_argument("--spark-master", default="", metavar="URL", help="default: local[*]")
    group.add_argument(
        "--work-dir",
        type=Path,
        metavar="DIR",
        help="for the parts, where Spark's executors can read too; default: --out",
    )


def _bytes(text: str) -> int:
    if not (size := re.fullmatch(r"(\d{1,6}(?:\.\d+)?) ?([MGT])(i?)B?", text, re.IGNORECASE)):
        raise argparse.ArgumentTypeError("must be a size, such as 4GB or 1500MB")
    return int(float(size[1]) * (1024 if size[3] else 1000) ** ("MGT".index(size[2].upper()) + 2))


def _number_up_to(most: int) -> Callable[[str], int]:
    def number(text: str) -> int:
        if not 0 <= int(text) <= most:
            raise argparse.ArgumentTypeError(f"must be from 0 to {most}")
        return int(text)

    return number


def _serve(**options: Any) -> None:
    from mastering.site.serve import serve

    serve(**options)


def _part(name: str, **options: Any) -> None:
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


def _resolve(
    files: list[Path],
    out: Path,
    no_golden: bool,
    write_prepared: bool,
    merge_list: bool,
    engine: str | None,
    spark_master: str,
    memory_limit: int | None,
    work_dir: Path | None,
    **named: Any,
) -> None:
    from mastering.site.resolve_inputs import Given, MatchingFlags, read_inputs

    reading = ReadOptions(**{name: named.pop(name) for name in ReadOptions.__struct_fields__})
    flags = MatchingFlags(*(named.pop(name) for name in MatchingFlags._fields))
    given = Given(options=reading, flags=flags, **named)
    if spark_master and engine != "spark":
        raise InputError("--spark-master goes with --engine spark.")
    if engine != "spark" and memory_limit is None:
        from mastering.site.resolve import resolve

        return resolve(read_inputs(files, given), out, no_golden, write_prepared, merge_list)
    from mastering.site.resolve_in_parts import Where, only_in_memory, resolve_in_parts

    if merge_list:
        raise only_in_memory("Merge lists")
    where = Where(
        (spark_master or "local[*]") if engine == "spark" else "", memory_limit, work_dir or out
    )
    return resolve_in_parts(files, given, where, out, no_golden, write_prepared)


def _rule_set(name: str) -> None:
    from mastering.engine.graded.files import shipped_file

    sys.stdout.buffer.write(shipped_file(name))


def _refresh(**options: Any) -> None:
    with _django(migrated=True):
        from labeling.upkeep.command import refresh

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
    from mastering.site.database import django_with_database, migrate
    from mastering.site.home import open_home

    with django_with_database(open_home()):
        if migrated:
            migrate()
        yield
