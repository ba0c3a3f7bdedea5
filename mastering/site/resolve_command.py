"""Declares the options of `samewise resolve`. The engine is imported only once they are parsed."""

import argparse
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from mastering.engine.core.allocator import reuse_freed_memory
from mastering.engine.core.errors import InputError
from mastering.engine.core.schema import Branches, DateOrder
from mastering.engine.reading.options import SEPARATOR_WORDS, RaggedRows, ReadOptions, RepeatedIds
from mastering.site.startup import quick_imports


def run(
    files: list[Path],
    out: Path,
    engine: str | None,
    spark_master: str,
    memory_limit: int | None,
    work_dir: Path | None,
    save_model: Path | None,
    **named: Any,
) -> None:
    reuse_freed_memory()
    with quick_imports():
        from mastering.site.resolve import Wanted, backend_for, resolve
        from mastering.site.resolve_folder import check_model_file, drafts_in, refuse_overwriting
        from mastering.site.resolve_inputs import read_inputs
        from mastering.site.resolve_notes import as_flag
        from mastering.site.resolve_options import (
            Given,
            MatchingOptions,
            SourceFile,
            source_files,
            tables_named,
        )

    reading = ReadOptions(**{name: named.pop(name) for name in ReadOptions.__struct_fields__})
    matching = MatchingOptions(*(named.pop(name) for name in MatchingOptions._fields))
    wanted = Wanted(*(named.pop(name) for name in Wanted._fields))
    related = tables_named(named.pop("related_tables"))
    given = Given(as_flag, reading, matching=matching, related_tables=related, **named)
    named_files = [*map(SourceFile.of, files)]
    paths = [*(each.path for each in named_files), *given.paths]
    refuse_overwriting(out, paths)
    if spark_master and engine != "spark":
        raise InputError("--spark-master goes with --engine spark.")
    master = (spark_master or "local[*]") if engine == "spark" else ""
    with (
        drafts_in(out) as drafts,
        backend_for(master, memory_limit, work_dir or out, out) as backend,
    ):
        if save_model:
            check_model_file(save_model, out, paths)
        with source_files(named_files) as sources:
            inputs = read_inputs(sources, given, backend)
        resolve(inputs, backend, drafts, wanted, save_model)


def add_options(resolve: argparse.ArgumentParser) -> None:
    resolve.add_argument(
        "files", type=Path, nargs="+", metavar="FILE", help="or NAME=FILE, to name its source"
    )
    resolve.add_argument("--out", type=Path, required=True, metavar="DIR", help="where to write")
    resolve.add_argument(
        "--duplicate-free",
        action="append",
        default=[],
        metavar="SOURCE",
        help="a source, by its name, that has no duplicates within it; repeatable",
    )
    resolve.add_argument(
        "--party",
        dest="parties",
        action="append",
        default=[],
        metavar="SOURCE:ROLE[=COLUMNS]",
        help="someone else whom the rows name, matched too, as in donors:employer; repeatable",
    )
    resolve.add_argument("--labels", type=Path, metavar="FILE", help="a labels.csv to train on")
    resolve.add_argument(
        "--threshold",
        type=float,
        metavar="P",
        help="how sure Samewise must be before it merges, such as 0.9; higher gives fewer wrong "
        "merges and more pairs in review.csv; default: the model's own",
    )
    resolve.add_argument(
        "--branches",
        type=Branches,
        choices=Branches,
        help="whether a company's branches at several addresses are one entity; default: where "
        "the records show one legal company",
    )
    for flag, summary in (
        ("--save-model", "keep the trained model, to apply it to other files"),
        ("--model", "apply a saved model, and train none"),
    ):
        resolve.add_argument(flag, type=Path, metavar="FILE", help=summary)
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
    resolve.add_argument("--seed", type=number_up_to(2**31 - 1), help="default: 0")
    resolve.add_argument(
        "--no-golden",
        action="store_true",
        help="write no golden records, workbook, mailing list or sources with their ids",
    )
    resolve.add_argument(
        "--whole-workbook",
        action="store_true",
        help="put every row in results.xlsx, however many; default: 100,000 of each table",
    )
    resolve.add_argument(
        "--lineage",
        action="store_true",
        help="also write lineage.csv: where each golden value came from, and what it beat",
    )
    resolve.add_argument(
        "--prepared",
        action="store_true",
        help="also write prepared.csv and ignored-values.csv",
    )
    resolve.add_argument(
        "--evidence", action="store_true", help="also write evidence.csv: the reason for each match"
    )
    _add_load_back_options(resolve)
    add_reading_options(resolve)
    _add_engine_options(resolve)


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


def _add_load_back_options(command: argparse.ArgumentParser) -> None:
    group = command.add_argument_group("loading back", "Both need --id-column.")
    group.add_argument(
        "--load-back",
        action="store_true",
        help="also write what to update, move and retire in each source, and how to reverse it",
    )
    group.add_argument(
        "--related-table",
        action="append",
        nargs="+",
        default=[],
        dest="related_tables",
        metavar=("FILE", "COLUMN SOURCE"),
        help="gifts, orders or invoices to re-key and add up; then the column that has a source's "
        "ids, and that source, where their names do not show it. Implies --load-back; repeatable",
    )


def add_reading_options(command: argparse.ArgumentParser) -> None:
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
    group.add_argument(
        "--date-order",
        type=DateOrder,
        choices=list(DateOrder),
        help="for a column whose dates do not show it",
    )
    group.add_argument(
        "--country",
        default="",
        metavar="CODE",
        help="such as FR, for the phone numbers of rows that name no country",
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


def number_up_to(most: int) -> Callable[[str], int]:
    def number(text: str) -> int:
        if not 0 <= int(text) <= most:
            raise argparse.ArgumentTypeError(f"must be from 0 to {most}")
        return int(text)

    return number
