"""Checks the arguments that `resolve` and `link` share, and shows their progress."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import pyarrow as pa
from tqdm import tqdm

from mastering.engine.core.errors import InputError
from mastering.engine.core.progress import Progress
from mastering.engine.reading.files import Origin
from mastering.engine.reading.options import ReadOptions
from mastering.engine.reading.values import spelled
from mastering.site.resolve_notes import as_keyword
from samewise._tables import FilePath, Table, is_path, origin_of


def read_options(id_column: str | None, **others: object) -> ReadOptions:
    given = {"id_column": checked("id_column", id_column, str | None) or "", **others}
    fields = msgspec.structs.fields(ReadOptions)
    return ReadOptions(**{x.name: checked(x.name, given[x.name], x.type) for x in fields})


def source_origin(given: Table | FilePath, name: str, options: ReadOptions) -> Origin:
    origin = origin_of(given, f"The source {name!r}", options.id_column)
    if isinstance(origin, pa.Table) and 0 in origin.shape:
        raise InputError(f"{name}: The table is empty.")
    return origin


def rows_origin(option: str, given: Any) -> Origin | None:
    if isinstance(given, list | tuple) and all(isinstance(row, Mapping) for row in given):
        names = dict.fromkeys(name for row in given for name in row)
        columns = {str(name): [spelled(row.get(name)) for row in given] for name in names}
        return pa.table(columns) if given else None
    return None if given is None else origin_of(given, as_keyword(option))


def checked_path(option: str, given: Any) -> Path | None:
    text = checked(option, os.fspath(given) if is_path(given) else given, str | None)
    return None if text is None else Path(text)


def repeatable(option: str, given: str | Sequence[str]) -> Sequence[str]:
    texts: list[str] | None = checked(
        option, [given] if isinstance(given, str) else given, list[str] | None
    )
    return texts or ()


def checked(option: str, given: object, kind: Any) -> Any:
    try:
        return msgspec.convert(given.item() if isinstance(given, np.generic) else given, kind)
    except msgspec.ValidationError as error:
        raise InputError(f"{as_keyword(option)}: {error}.") from error


@contextmanager
def progress_bar(*, is_shown: bool) -> Iterator[Progress]:
    layout = "{desc:<24}{percentage:3.0f}% {bar:30} {elapsed}"
    with tqdm(desc="Reading", total=1, bar_format=layout, leave=False, disable=not is_shown) as bar:
        shown = ["Reading"]

        def report(stage: str, done: float) -> None:
            bar.update(min(done, 1) - bar.n)
            if stage != shown[-1]:
                shown.append(stage)
                bar.set_description_str(stage)

        yield report
