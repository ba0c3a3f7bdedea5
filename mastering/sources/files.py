"""Reads and writes a run's records: as written, as cleaned, and the values left out.

A column of values is named by its attribute's place in the schema, never by a user's text.
"""

import os
import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from mastering.engine.core.arrays import Ints
from mastering.engine.core.decisions import RefPair
from mastering.engine.core.encoding import OnDemand
from mastering.engine.core.pairs import split_keys
from mastering.engine.core.records import RecordRef, Records
from mastering.engine.core.schema import Schema, Tag, legal_form_of
from mastering.engine.core.threads import both, in_threads
from mastering.engine.preparing.prepare import IGNORED, Prepared
from mastering.engine.settings.renaming import Renaming
from mastering.projects.sql import listed, query
from mastering.sources.layers import Layers
from mastering.sources.table_files import TableWriter, size_of

IGNORED_FILE = "ignored.parquet"

_REWRITTEN = "rewritten"
_ROWS_A_GROUP = 20_000  # a page reads one group
_ROWS_A_BATCH = 2 * _ROWS_A_GROUP
_IGNORED_A_GROUP = 500_000
_MOST_WORDS = 8


@dataclass(frozen=True)
class RecordFiles:
    folder: Path
    schema: Schema
    new_names: tuple[tuple[str, str], ...] = ()
    """These rename the attributes that `schema` and the list of bad values call differently."""

    def renamed(self, renaming: Renaming) -> "RecordFiles":
        """Gives the same files under other names, only for reading."""
        return RecordFiles(self.folder, renaming.after, tuple(renaming.names.items()))

    @property
    def names_path(self) -> Path:
        """Gives the file that has each record's `row`, `source_of`, `id` and `kinds`."""
        return self.folder / "names.parquet"

    @property
    def paths(self) -> list[Path]:
        values = [*self._originals.paths, *self._cleaned.paths]
        return [self.names_path, self.folder / IGNORED_FILE, *values]

    @property
    def is_patched(self) -> bool:
        return self._originals.is_patched

    @property
    def value_columns(self) -> dict[str, str]:
        return {each.name: f"values_{place}" for place, each in enumerate(self.schema.attributes)}

    @property
    def _form_columns(self) -> dict[str, str]:
        """Names the columns of legal forms that a list of companies may have."""
        companies = self.schema.tagged(Tag.COMPANY)
        return {legal_form_of(name): f"{self.value_columns[name]}_forms" for name in companies}

    @property
    def _originals(self) -> Layers:
        return Layers(self.folder / "originals.parquet", _ROWS_A_GROUP)

    @property
    def _cleaned(self) -> Layers:
        return Layers(self.folder / "prepared.arrow", _ROWS_A_GROUP)

    @property
    def size(self) -> int:
        return size_of(self.names_path)

    @property
    def text_bytes(self) -> int:
        """Estimates the size of the text. The file has each value twice, once for searching."""
        file = pq.read_metadata(self._originals.base)
        return sum(file.row_group(n).total_byte_size for n in range(file.num_row_groups)) // 2

    def write(self, pieces: Iterable[tuple[Records, Prepared]]) -> None:
        """Writes the pieces. Each has the next records, as written and as prepared."""
        with (
            self._originals.writer() as originals,
            self._cleaned.writer() as cleaned,
            self._list_writer() as add_to_lists,
        ):

            def add_written(written: Records) -> None:
                # In batches, the texts that are joined for searching take little memory.
                for start in range(0, max(len(written), 1), _ROWS_A_BATCH):
                    originals.add(self._searchable(written, slice(start, start + _ROWS_A_BATCH)))

            def add_prepared(prepared: Prepared) -> None:
                cleaned.add(self._table(prepared.records))
                add_to_lists(prepared)

            for written, prepared in pieces:
                both(partial(add_written, written), partial(add_prepared, prepared))

    def write_after(
        self, earlier: "RecordFiles", origin_of: Ints, fresh: Records, prepared: Prepared
    ) -> None:
        """Writes the files as patches of earlier ones.

        `fresh` has the originals of the records that have no origin in the earlier files.
        """
        cleaned = prepared.records.take(np.flatnonzero(origin_of < 0))

        def write_the_rest() -> None:
            self._cleaned.write_after(earlier._cleaned, origin_of, self._table(cleaned))
            with self._list_writer() as add_to_lists:
                add_to_lists(prepared)

        table = self._searchable(fresh)
        both(
            lambda: self._originals.write_after(earlier._originals, origin_of, table),
            write_the_rest,
        )

    def remove(self, refs: Iterable[RecordRef]) -> None:
        """Removes records for an erasure, which may be cut off and run again.

        Other folders keep their links.
        """
        self.finish_rewriting()
        gone = [*self.rows_of(refs).values()]
        # Under a patch lie the values of records that have gone, which may be among these.
        if gone or self.is_patched:
            kept = np.delete(np.arange(self.size), gone)
            self.rewrite([(self.originals(kept), self.prepared(kept))])

    def rewrite(self, pieces: Iterable[tuple[Records, Prepared]]) -> None:
        """Replaces the files. If it is cut off, `finish_rewriting` leaves them old or new."""
        drafts = self.folder / "rewriting"
        shutil.rmtree(drafts, ignore_errors=True)
        drafts.mkdir()
        replace(self, folder=drafts).write(pieces)
        drafts.rename(self.folder / _REWRITTEN)
        self.finish_rewriting()

    def finish_rewriting(self) -> None:
        if (finished := self.folder / _REWRITTEN).exists():
            self._originals.drop_patch()
            self._cleaned.drop_patch()
            for path in sorted(finished.iterdir(), reverse=True):
                path.replace(self.folder / path.name)
            finished.rmdir()

    def link_into(self, folder: Path) -> None:
        """Gives a later run its own name for the files, so that it outlives this folder."""
        for path in self.paths:
            os.link(path, folder / path.name)

    def originals(self, rows: Ints | None = None) -> Records:
        """Reads all the records, or those at some rows in rising order.

        They are numbered from 0 again.
        """
        return replace(self.names(rows), values=self.original_values([*self.value_columns], rows))

    def original_values(
        self, attributes: Sequence[str], rows: Ints | None = None
    ) -> dict[str, pa.ListArray]:
        columns = self._originals.read([self.value_columns[name] for name in attributes], rows)
        return dict(zip(attributes, columns, strict=True))

    def originals_on_demand(self, names: Records, rows: Ints | None = None) -> Records:
        """Reads each attribute when it is asked for, so do not keep them longer than the files."""
        values = OnDemand(self.value_columns, lambda name: self.original_values([name], rows)[name])
        return Records(self.schema, names.source_of, names.ids, values)

    def cleaned(self, rows: Ints | None = None, *, briefly: bool = False) -> Records:
        """Reads the cleaned values.

        `briefly` is for a refresh, which takes the values encoded and soon lets go of them.
        """
        columns = {each.name: self.value_columns[each.name] for each in self.schema.cleaned}
        stored = self._cleaned.columns
        columns |= {name: each for name, each in self._form_columns.items() if each in stored}
        values = self._cleaned.read([*columns.values()], rows, briefly=briefly)
        return replace(self.names(rows), values=dict(zip(columns, values, strict=True)))

    def counts_of(self, few: Records) -> dict[str, Ints]:
        """Counts how often each of a few records' cleaned values occurs in all the records."""

        def of(name: str) -> tuple[str, Ints]:
            wanted = few.values[name].flatten().dictionary_encode()
            counts = np.zeros(len(wanted.dictionary) + 1, np.int64)
            for piece in self._cleaned.encoded_pieces(self.value_columns[name]):
                every = piece.flatten()
                # Only the few are hashed.
                code_of = pc.index_in(every.dictionary, wanted.dictionary).fill_null(-1).to_numpy()
                counts += np.bincount(code_of[every.indices.to_numpy()] + 1, minlength=len(counts))
            return name, counts[wanted.indices.to_numpy() + 1]

        return dict(in_threads(of, [each.name for each in self.schema.compared]))

    def prepared(self, rows: Ints | None = None, *, briefly: bool = False) -> Prepared:
        return Prepared(self.cleaned(rows, briefly=briefly), self.ignored(rows))

    def ignored(self, rows: Ints | None = None) -> pa.Table:
        ignored = pq.ParquetFile(self.folder / IGNORED_FILE).read()
        if rows is not None:
            places = pc.index_in(ignored["row"], pa.array(rows, ignored["row"].type))
            at = ignored.column_names.index("row")
            ignored = ignored.set_column(at, "row", places.cast(pa.int64())).filter(
                places.is_valid()
            )
        if not self.new_names:
            return ignored
        old, new = map(pa.array, zip(*self.new_names, strict=True))
        names = pc.coalesce(new.take(pc.index_in(ignored["attribute"], old)), ignored["attribute"])
        return ignored.set_column(IGNORED.names.index("attribute"), "attribute", names)

    def names(self, rows: Ints | None = None) -> Records:
        """Reads the records' sources and ids, with none of their values."""
        file = Layers(self.names_path, _ROWS_A_GROUP)
        # The runs of the first release have no kinds.
        columns = [name for name in ("source_of", "id", "kinds") if name in file.columns]
        source_of, ids, *more = file.read(columns, rows)
        kinds = more[0].to_numpy() if more else None
        return Records(self.schema, source_of.to_numpy(), ids, {}, kinds=kinds)

    def refs_at(self, rows: Iterable[int]) -> dict[int, RecordRef]:
        return self._where(f"row IN {listed(rows)}")

    def pairs_at(self, keys: Sequence[int]) -> list[RefPair]:
        lefts, rights = (each.tolist() for each in split_keys(np.array(keys, np.int64)))
        refs = self.refs_at({*lefts, *rights})
        return [RefPair.of(refs[x], refs[y]) for x, y in zip(lefts, rights, strict=True)]

    def rows_of(self, refs: Iterable[RecordRef]) -> dict[RecordRef, int]:
        """Gives each record's row. Those that are not here are left out."""
        wanted = set(refs)
        ids = pa.table({"id": pa.array({ref.id for ref in wanted}, pa.string())})
        found = self._where("id IN (FROM ids)", ids=ids)
        return {ref: row for row, ref in found.items() if ref in wanted}

    def rows_holding(self, text: str) -> pa.Table:
        """Finds the rows that hold each word of a text."""
        words = tuple(text.split()[:_MOST_WORDS])
        return _rows_holding(self._originals, self.names_path.stat().st_mtime_ns, words)

    def rows_holding_in_any_form(self, text: str) -> Ints:
        """Gives the rows that hold each of the text's words, either as written or as cleaned."""
        columns = self.cleaned(briefly=True).values.values()
        is_found = np.ones(self.size, bool)
        for word in text.split()[:_MOST_WORDS]:
            has_word = np.zeros(self.size, bool)
            has_word[self.rows_holding(word)["row"].to_numpy()] = True
            for lists in columns:
                values = lists.flatten().dictionary_encode()
                holds = pc.match_substring(values.dictionary, word, ignore_case=True)
                rows = pc.list_parent_indices(lists).filter(holds.take(values.indices))
                has_word[rows.to_numpy()] = True
            is_found &= has_word
        return np.flatnonzero(is_found)

    def _where(self, condition: str, **tables: pa.Table) -> dict[int, RecordRef]:
        sql = f"SELECT row, source_of, id FROM records WHERE {condition} ORDER BY row"
        return {
            row: RecordRef(self.schema.sources[source].name, key)
            for row, source, key in query(sql, records=self.names_path, **tables)
        }

    def _table(self, records: Records) -> pa.Table:
        columns = self._form_columns | self.value_columns
        return pa.table({columns[name]: each for name, each in records.values.items()})

    def _searchable(self, originals: Records, rows: slice = slice(None)) -> pa.Table:
        table, ids = self._table(originals)[rows], originals.ids[rows]
        values = (pc.binary_join(each, " ") for each in table.columns)
        words = pc.binary_join_element_wise(ids, *values, " ", null_handling="replace")
        return table.append_column("text", pc.utf8_lower(words))

    @contextmanager
    def _list_writer(self) -> Iterator[Callable[[Prepared], None]]:
        def add(prepared: Prepared) -> None:
            rows = pc.add(prepared.ignored["row"], names.next_number)
            ignored.add(prepared.ignored.set_column(IGNORED.names.index("row"), "row", rows))
            own = prepared.records
            columns = {"source_of": own.source_of, "id": own.ids, "kinds": own.known_kinds}
            names.add(pa.table(columns))

        with (
            TableWriter(self.names_path, _ROWS_A_GROUP, plainly=True, numbered_as="row") as names,
            TableWriter(self.folder / IGNORED_FILE, _IGNORED_A_GROUP) as ignored,
        ):
            yield add


@lru_cache(8)
def _rows_holding(originals: Layers, written: int, words: tuple[str, ...]) -> pa.Table:
    """Searches once for a page that asks several times, for its counts and its list."""
    conditions = " AND ".join(["true", *["contains(text, lower(?))"] * len(words)])
    return originals.rows_where(conditions, words)
