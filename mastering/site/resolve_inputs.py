"""Reads and checks all that the command or `samewise.resolve` is given, before any work."""

from collections.abc import Mapping
from dataclasses import dataclass

import msgspec
from msgspec.structs import replace

from mastering.engine.backends.memory import IN_MEMORY
from mastering.engine.backends.partitions import Backend
from mastering.engine.core.decisions import Decisions, RefPair
from mastering.engine.core.errors import InputError, about, quoted
from mastering.engine.core.progress import Progress
from mastering.engine.core.threads import in_threads
from mastering.engine.deliverables.account import Account
from mastering.engine.learning.trained import TrainedModel
from mastering.engine.load_back.sources import Heading
from mastering.engine.pipeline import run
from mastering.engine.reading.files import Origin
from mastering.engine.reading.options import OptionError, ReadOptions
from mastering.engine.reading.sources import Reading
from mastering.engine.reading.stage import Source, SourceRows, read_on
from mastering.engine.related_tables.rows import RelatedFile, RelatedRows, read_related
from mastering.engine.related_tables.spec import RelatedSpec
from mastering.engine.result import Result
from mastering.engine.settings import Method
from mastering.engine.settings.file import Settings, SettingsFile
from mastering.site.resolve_decisions import read_known_pairs
from mastering.site.resolve_notes import branch_notes, called, naming_options, reading_notes
from mastering.site.resolve_options import Given
from mastering.site.resolve_settings import chosen_settings, saved_model, settings_file


@dataclass(frozen=True)
class Inputs:
    readings: dict[str, Reading]
    records: dict[str, SourceRows]
    settings: Settings
    decisions: Decisions
    relationships: list[RefPair]
    model: TrainedModel | None
    notes: list[str]
    related: list[RelatedRows]
    related_readings: dict[str, Reading]

    @property
    def headings(self) -> list[Heading]:
        return [Heading.of_reading(name, each) for name, each in self.readings.items()]

    def account_of(self, result: Result) -> Account:
        set_aside = {name: len(each.set_aside) for name, each in self.readings.items()}
        return result.account(", ".join(self.readings), set_aside)

    def run(self, backend: Backend, progress: Progress) -> Result:
        return run(
            self.records,
            self.settings,
            self.decisions,
            backend,
            relationships=self.relationships,
            related=self.related,
            model=self.model,
            progress=progress,
        )


def read_inputs(origins: Mapping[str, Origin], given: Given, backend: Backend) -> Inputs:
    file, model = settings_file(given, [*origins]), saved_model(given.model)
    sources = _read_sources(origins, file, given, backend)
    readings = {name: each.reading for name, each in sources.items()}
    records = {name: each.rows for name, each in sources.items()}
    related_files = {
        name: _read_related(name, file, given, backend) for name in sorted(given.related_tables)
    }
    specs = [
        _related_spec(name, x.reading, file, given, readings) for name, x in related_files.items()
    ]
    settings = chosen_settings(file, model, readings, given, specs)
    related = [RelatedRows.of(x, related_files[x.name].pieces, settings.schema) for x in specs]
    decisions, relationships, notes = read_known_pairs(given, settings.schema, records)
    related_readings = {name: each.reading for name, each in related_files.items()}
    notes += reading_notes(related_readings)
    notes += [f"{each.table.name}: {note}" for each in related for note in each.notes()]
    if settings.matching.method is Method.LEARNER and not model:
        notes += branch_notes(settings.schema, given.naming)
    return Inputs(
        readings,
        records,
        settings,
        decisions,
        relationships,
        model,
        notes,
        related,
        related_readings,
    )


def _read_sources(
    origins: Mapping[str, Origin], file: SettingsFile, given: Given, backend: Backend
) -> dict[str, Source]:
    names = sorted(origins)
    for name in given.duplicate_free:
        if name not in names:
            option, known = given.naming("duplicate_free"), ", ".join(map(quoted, names))
            raise InputError(f"{option} names {quoted(name)}, and the sources are {known}.")

    def source_of(name: str) -> Source:
        saved = file.settings.reading.get(name, ReadOptions())
        chosen = ReadOptions(**msgspec.to_builtins(saved) | msgspec.to_builtins(given.reading))
        with about(called(origins[name], name)), naming_options(given.naming):
            return read_on(backend, origins[name], chosen)

    read = in_threads(source_of, names, 0 if backend is IN_MEMORY else backend.at_once)
    return dict(zip(names, read, strict=True))


def _read_related(name: str, file: SettingsFile, given: Given, backend: Backend) -> RelatedFile:
    """Reads a related table.

    Of the options that say how sources are read, only the encoding is likely to be shared.
    """
    origin = given.related_tables[name].origin
    saved = file.settings.reading.get(name, ReadOptions())
    options = replace(saved, encoding=saved.encoding or given.reading.encoding)
    with about(called(origin, name)):
        try:
            return read_related(backend, origin, options)
        except OptionError as error:
            keys = ", ".join(f"reading.{name}.{option}" for option in error.options)
            raise InputError(f"{error} See {keys} in the settings file.") from error


def _related_spec(
    name: str, reading: Reading, file: SettingsFile, given: Given, sources: dict[str, Reading]
) -> RelatedSpec:
    origin, column, source = given.related_tables[name]
    saved = next((x for x in file.settings.related_tables if x.name == name), RelatedSpec(name))
    chosen = replace(saved, column=column or saved.column, source=source or saved.source)
    id_columns = {name: each.options.id_column for name, each in sources.items()}
    with about(called(origin, name)):
        return chosen.settled(reading.table.values, id_columns)
