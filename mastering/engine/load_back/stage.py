"""Makes the files that take a run's results back into the sources' systems."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from importlib.resources import files
from typing import NamedTuple
from urllib.parse import quote

import pyarrow as pa

from mastering.engine.backends.components import Grouping
from mastering.engine.backends.dataset import Dataset
from mastering.engine.backends.partitions import Partitions
from mastering.engine.core.errors import InputError, quoted
from mastering.engine.core.records import Records
from mastering.engine.load_back.files import (
    changed_values,
    retired_records,
    retired_rows,
    targets_in,
)
from mastering.engine.load_back.flags import flag_spellings
from mastering.engine.load_back.sources import Heading, OutcomeRows, Selection, map_rows
from mastering.engine.load_back.survivors import Survivors
from mastering.engine.reading.stage import Tables
from mastering.engine.related_tables.stage import Attached
from mastering.engine.settings import Outputs
from mastering.engine.survivorship.entities import Entities

README = "README.txt"


class LoadBackFile(NamedTuple):
    source: str
    part: str
    """This names the file's job, such as `update` or `move-gifts`."""
    tables: Partitions[pa.Table]

    @property
    def name(self) -> str:
        return safe_name(f"{self.source}-{self.part}.csv")


@dataclass(frozen=True)
class LoadBack:
    tables: Partitions[Tables]
    originals: Dataset[Records]
    grouping: Grouping
    entities: Partitions[Entities]
    """These are in the partitions of the grouping."""
    outputs: Outputs
    attached: Sequence[Attached]

    @cached_property
    def survivors(self) -> Dataset[pa.Table]:
        """Gives each record's `survivor_id` and `entity_id`."""
        return self.grouping.scatter(self._decided.map(Survivors.names)).persist()

    def files(self, headings: Sequence[Heading]) -> Iterator[LoadBackFile]:
        """Gives them in the order in which they are applied, and then those that reverse them."""
        check_headings(headings)
        schema, flags = self.originals.schema, flag_spellings(self.originals)
        summed = self.outputs.survivorship.totals(schema)
        outcomes = self.grouping.scatter(self._decided.map(lambda x: x.outcomes(flags))).persist()

        def made(
            heading: Heading, part: str, work: Callable[[Heading, OutcomeRows], Selection]
        ) -> LoadBackFile:
            tables = map_rows(work, heading, self.tables, self.originals, outcomes)
            return LoadBackFile(heading.source, part, tables)

        for heading in (each for each in headings if each.id_column):
            changes = partial(changed_values, [*targets_in(schema, heading.source, summed)])
            yield made(heading, "update", partial(changes, old=False))
            for each in self.attached:
                if each.table.source == heading.source:
                    yield LoadBackFile(
                        heading.source, f"move-{each.table.name}", each.moved(outcomes)
                    )
            yield made(heading, "retire", retired_records)
            yield made(heading, "old-values", partial(changes, old=True))
            yield made(heading, "old-rows", retired_rows)

    @cached_property
    def _decided(self) -> Partitions[Survivors]:
        criteria = self.outputs.merge_list.criteria
        return self.entities.map(lambda own: Survivors(own, criteria))


def check_headings(headings: Sequence[Heading]) -> None:
    """Refuses sources in which an id would not find exactly the rows that were read."""
    if not any(each.id_column for each in headings):
        raise InputError(
            "The load-back files name records by their own ids, and no source was read with an "
            "id column."
        )
    for each in headings:
        if each.lacks_rows:
            raise InputError(
                f"Rows of {quoted(each.source)} were set aside for repeating an id, and loading "
                "back would overwrite or delete them. Combine such rows, or give each its own id."
            )


def safe_name(name: str) -> str:
    """Escapes what would make a folder of a user's name, or what Windows forbids in a file's."""
    return re.sub(r'[%/\\:*?"<>|]', lambda found: quote(found[0], safe=""), name)


def readme() -> bytes:
    return (files(__package__) / README).read_bytes()
