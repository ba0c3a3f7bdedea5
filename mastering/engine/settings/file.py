"""Reads and writes a project's settings as one YAML file. Errors name the key and the line."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Annotated, Literal

import msgspec
import pyarrow as pa
from msgspec import Meta, Struct
from msgspec.structs import replace

from mastering.engine.blocking.checking import check_model
from mastering.engine.blocking.model import BlockingModel
from mastering.engine.core.errors import InputError, quoted
from mastering.engine.core.schema import Schema
from mastering.engine.core.yaml_files import SettingError, error_at, read_yaml, write_yaml
from mastering.engine.merge_list.rules import MergeRules
from mastering.engine.preparing.checking import checked_schema
from mastering.engine.preparing.mapping import with_source, without_source
from mastering.engine.reading.options import ReadOptions
from mastering.engine.related_tables.spec import RelatedSpec, check_totals, with_totals
from mastering.engine.settings import Matching, Outputs
from mastering.engine.settings.samples import Sample
from mastering.engine.survivorship.rules import Survivorship

# Where the numbered thing that a message starts with is listed.
_LISTS = {
    "Clause": "blocking.clauses",
    "Rule": "matching.rules",
    "Base rule": "survivorship.base_rules",
    "Column rule": "survivorship.column_rules",
}


class Settings(Struct, frozen=True, forbid_unknown_fields=True):
    format: Literal[1]
    seed: Annotated[int, Meta(ge=0, lt=2**31)] = 0
    reading: dict[str, ReadOptions] = {}
    """Says how each source's file is read."""
    schema: Schema = msgspec.field(default_factory=Schema)
    blocking: BlockingModel | None = None
    matching: Matching = Matching()
    survivorship: Survivorship = Survivorship()
    first_ids_from: str = ""
    merge_list: MergeRules = MergeRules()
    related_tables: tuple[RelatedSpec, ...] = ()
    """What is said about one counts only while its rows are given too."""

    @property
    def outputs(self) -> Outputs:
        return Outputs(self.matching, self.survivorship, self.first_ids_from, self.merge_list)


def write_settings(settings: Settings) -> str:
    return write_yaml(settings)


@dataclass(frozen=True)
class SettingsFile:
    settings: Settings
    lines: Mapping[str, int]
    """Each key has its line, under a path such as `blocking.clauses[0]`."""

    def fitted(
        self,
        sources: Mapping[str, pa.Table],
        otherwise: Schema | None = None,
        related: Sequence[RelatedSpec] = (),
    ) -> Settings:
        """Checks the settings against these sources.

        Those that the file does not know are mapped as usual.
        """
        settings = self.settings
        schema = otherwise if otherwise and "schema" not in self.lines else settings.schema
        for spec in schema.sources:
            if (spec.of or spec.name) not in sources:
                schema = without_source(schema, spec.name)
        if self.settings.schema.sources and not schema.sources:
            names = ", ".join(quoted(spec.name) for spec in self.settings.schema.sources)
            raise self._error("schema.sources", f"None of its sources is here. They are {names}.")
        for name in sorted(sources.keys() - {spec.name for spec in schema.sources}):
            schema = with_source(schema, name, sources[name], duplicate_free=False)
        with self._about("schema"):
            schema = checked_schema(schema, {name: sources[name].column_names for name in sources})
        with self._about("blocking"):
            if settings.blocking:
                check_model(settings.blocking, schema)
        with self._about("matching"):
            settings.matching.check(schema)
        check_totals(schema, related)
        with self._about("survivorship"):
            settings.survivorship.check(with_totals(schema, related))
        with self._about("merge_list"):
            settings.merge_list.check(with_totals(schema, related))
        with self._about("first_ids_from"):
            settings.outputs.check(schema, related)
        try:
            Sample.of(schema, sources).check(settings.outputs)
        except SettingError as error:
            raise self._error(error.path, str(error)) from error
        return replace(settings, schema=schema, related_tables=tuple(related))

    @contextmanager
    def _about(self, section: str) -> Iterator[None]:
        try:
            yield
        except SettingError as error:
            raise self._error(f"{section}.{error.path}", str(error)) from error
        except InputError as error:
            numbered = re.match(rf"({'|'.join(_LISTS)}) (\d+)", str(error))
            path = f"{_LISTS[numbered[1]]}[{int(numbered[2]) - 1}]" if numbered else section
            raise self._error(path, str(error)) from error

    def _error(self, path: str, message: str) -> InputError:
        return error_at(path, self.lines, message) if self.lines else InputError(message)


def read_settings(content: bytes) -> SettingsFile:
    return SettingsFile(*read_yaml(content, Settings))
