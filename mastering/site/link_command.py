"""Declares the options of `samewise link`. The engine is imported only once they are parsed."""

import argparse
from pathlib import Path
from typing import Any

from mastering.engine.core.allocator import reuse_freed_memory
from mastering.engine.reading.options import ReadOptions
from mastering.site.resolve_command import add_reading_options, number_up_to
from mastering.site.startup import quick_imports


def run(
    file: Path,
    to: Path,
    out: Path,
    column: list[list[str]],
    questions: int,
    no_workbook: bool,
    **named: Any,
) -> None:
    reuse_freed_memory()
    with quick_imports():
        from mastering.site.link import link_files
        from mastering.site.link_inputs import LinkOptions
        from mastering.site.resolve_notes import as_flag

    reading = ReadOptions(**{name: named.pop(name) for name in ReadOptions.__struct_fields__})
    columns = {ours: theirs or None for ours, theirs in column}
    options = LinkOptions(as_flag, reading, columns=columns, **named)
    link_files(file, to, out, options, questions, has_workbook=not no_workbook)


def add_options(link: argparse.ArgumentParser) -> None:
    link.add_argument("file", type=Path, metavar="FILE", help="the rows to find")
    link.add_argument(
        "--to", type=Path, required=True, metavar="REFERENCE", help="the list to find them in"
    )
    link.add_argument("--out", type=Path, required=True, metavar="DIR", help="where to write")
    link.add_argument(
        "--precision",
        type=float,
        default=0.9,
        metavar="P",
        help="the share of matches that should be right; default: 0.9",
    )
    link.add_argument(
        "--column",
        nargs=2,
        action="append",
        default=[],
        metavar=("FILE_COLUMN", "LIST_COLUMN"),
        help='compare these two, or with "" leave the first out; repeatable',
    )
    link.add_argument(
        "--labels",
        type=Path,
        action="append",
        default=[],
        metavar="FILE",
        help="a questions.csv with answers filled in, or a labels.csv; repeatable",
    )
    link.add_argument(
        "--questions",
        type=number_up_to(100_000),
        default=50,
        metavar="N",
        help="how many to write into questions.csv; default: 50",
    )
    link.add_argument("--no-workbook", action="store_true", help="do not write links.xlsx")
    add_reading_options(link)
