"""Holds sources whose true entities are known, as they were written, so they can be reshaped."""

import csv
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as arrow_csv

from mastering.engine.core.arrays import Ints, Mask


@dataclass(frozen=True)
class Known:
    sources: Mapping[str, pa.Table]
    """Every column is text, and one of them is `id`."""
    entity_of: Ints
    """It numbers the entity of each row from 0, with the sources laid end to end."""
    duplicate_free: Sequence[str] = ()

    @classmethod
    def read(
        cls, files: Sequence[Path], truth: pa.Table, duplicate_free: Sequence[str] = ()
    ) -> Self:
        """Reads sources, and a truth that has the columns source, id and entity."""
        sources = {path.stem: read_text_table(path) for path in sorted(files)}
        return cls(sources, groups_of(sources, truth, "entity"), duplicate_free)

    def only(self, is_kept: Mask) -> Self:
        """Keeps some rows, and drops a source that is left with none."""
        ends = np.cumsum([len(table) for table in self.sources.values()])
        parts = zip(self.sources.items(), np.split(is_kept, ends[:-1]), strict=True)
        sources = {name: table.filter(kept) for (name, table), kept in parts if kept.any()}
        return type(self)(sources, self.entity_of[is_kept], self.duplicate_free)

    def write(self, folder: Path) -> list[Path]:
        """Writes a CSV file per source, and no truth."""
        paths = [folder / f"{name}.csv" for name in self.sources]
        for path, table in zip(paths, self.sources.values(), strict=True):
            arrow_csv.write_csv(table, path)
        return paths


def groups_of(sources: Mapping[str, pa.Table], listing: pa.Table, column: str) -> Ints:
    """Numbers each row of the sources by its value in a listing that has its source and id."""
    numbers = listing[column].combine_chunks().dictionary_encode().indices
    parts = []
    for name, table in sources.items():
        is_here = pc.equal(listing["source"], name).combine_chunks()
        places = pc.index_in(table["id"], listing["id"].filter(is_here))
        if places.null_count:
            raise SystemExit(f"{places.null_count:,} records of {name} have no {column}.")
        parts.append(numbers.filter(is_here).take(places).to_numpy())
    return np.concatenate(parts).astype(np.int64)


def read_text_table(path: Path) -> pa.Table:
    """Reads a CSV file as text, so that postal codes keep their zeros. Empty cells are null."""
    with path.open(encoding="utf-8-sig", newline="") as file:
        types = dict.fromkeys(next(csv.reader(file)), pa.string())
    return arrow_csv.read_csv(
        path,
        parse_options=arrow_csv.ParseOptions(newlines_in_values=True),
        convert_options=arrow_csv.ConvertOptions(
            column_types=types, null_values=[""], strings_can_be_null=True
        ),
    )
