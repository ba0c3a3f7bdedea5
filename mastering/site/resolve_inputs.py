"""Reads and checks all that the command or `samewise.resolve` is given, before any work."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from mastering.engine.backends.memory import IN_MEMORY
from mastering.engine.backends.partitions import Backend
from mastering.engine.core.decisions import Decisions, RefPair, Verdict
from mastering.engine.core.errors import InputError, quoted
from mastering.engine.core.progress import Progress
from mastering.engine.core.records import RecordRef, Records
from mastering.engine.core.schema import Branches, DateOrder, Schema
from mastering.engine.core.threads import in_threads
from mastering.engine.core.yaml_files import MAX_BYTES
from mastering.engine.deliverables.account import Account
from mastering.engine.graded.files import SHIPPED, read_rules, shipped_file
from mastering.engine.graded.rules import GradedRules
from mastering.engine.learning.trained import TrainedModel
from mastering.engine.load_back.sources import Heading
from mastering.engine.merge_list.exact import exact_rule
from mastering.engine.pipeline import run
from mastering.engine.preparing.checking import checked_schema
from mastering.engine.preparing.company_lists import with_branches
from mastering.engine.preparing.countries import checked_country
from mastering.engine.reading.archives import unpacked
from mastering.engine.reading.decisions import read_decisions
from mastering.engine.reading.files import Origin, source_name
from mastering.engine.reading.labels import read_labels
from mastering.engine.reading.options import OptionError, ReadOptions
from mastering.engine.reading.parties import with_party_rows
from mastering.engine.reading.record_pairs import read_record_pairs
from mastering.engine.reading.sources import Reading
from mastering.engine.reading.stage import Source, SourceRows, read_on, records_named
from mastering.engine.related_tables.rows import RelatedFile, RelatedRows, read_related
from mastering.engine.related_tables.spec import RelatedSpec
from mastering.engine.result import Result
from mastering.engine.settings import HIGHEST_THRESHOLD, LOWEST_THRESHOLD, Matching, Method
from mastering.engine.settings.file import Settings, SettingsFile, read_settings
from mastering.engine.settings.parties import Party, with_party
from mastering.site.resolve_notes import Naming, branch_notes, reading_notes

_Holding = Callable[[Sequence[RecordRef]], Records]
"""Gives records that include those of the named ones that exist."""


class MatchingOptions(NamedTuple):
    rules: Sequence[str]
    graded_rules: str
    groups: str
    exact_passes: Sequence[str]
    threshold: float | None
    branches: Branches | None


class GivenTable(NamedTuple):
    """Describes a related table.

    What is left empty comes from the settings file, or is found out.
    """

    origin: Origin
    column: str = ""
    source: str = ""


class Given(NamedTuple):
    """Holds the options of one call."""

    naming: Naming
    reading: ReadOptions
    duplicate_free: Sequence[str]
    date_order: DateOrder | None
    country: str
    config: Path | None
    matching: MatchingOptions
    model: Path | TrainedModel | None
    labels: Origin | None
    decisions: Path | None
    relationships: Origin | None
    past_merges: Origin | None
    seed: int | None
    related_tables: Mapping[str, GivenTable] = {}
    parties: Sequence[str] = ()

    @property
    def paths(self) -> list[Path]:
        rule_sets = (self.matching.graded_rules, self.matching.groups)
        origins = (*self, *(each.origin for each in self.related_tables.values()))
        return [*(x for x in origins if isinstance(x, Path)), *(Path(x) for x in rule_sets if x)]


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


def by_source_name(files: Sequence[Path]) -> dict[str, Path]:
    names = [source_name(path.name) for path in files]
    for name in names:
        if names.count(name) > 1:
            raise InputError(f"Two files would both be the source {quoted(name)}. Rename one.")
    return dict(zip(names, files, strict=True))


@contextmanager
def source_files(files: Sequence[Path]) -> Iterator[dict[str, Path]]:
    """Gives the files by their sources' names. Each file in a zip is a source of its own."""
    with ExitStack() as copies:
        plain: list[Path] = []
        for file in files:
            with about(file):
                plain += copies.enter_context(unpacked(file))
        yield by_source_name(plain)


def tables_named(arguments: Sequence[Sequence[str]]) -> dict[str, GivenTable]:
    """Takes the command's FILE, COLUMN and SOURCE of each related table."""
    if long := next((each for each in arguments if len(each) > len(GivenTable._fields)), None):
        raise InputError(
            f"--related-table takes a file, a column and a source, not {quoted(long[3])} too."
        )
    paths = by_source_name([Path(file) for file, *_ in arguments])
    return {x: GivenTable(paths[x], *own[1:]) for x, own in zip(paths, arguments, strict=True)}


def read_inputs(origins: Mapping[str, Origin], given: Given, backend: Backend) -> Inputs:
    file, model = _settings_file(given.config), _saved_model(given.model)
    sources = _read_sources(origins, file, given, backend)
    readings = {name: each.reading for name, each in sources.items()}
    records = {name: each.rows for name, each in sources.items()}
    related_files = {
        name: _read_related(name, file, given, backend) for name in sorted(given.related_tables)
    }
    specs = [
        _related_spec(name, x.reading, file, given, readings) for name, x in related_files.items()
    ]
    settings = _settings(file, model, readings, given, specs)
    related = [RelatedRows.of(x, related_files[x.name].pieces, settings.schema) for x in specs]
    every = with_party_rows(settings.schema, records)
    holding, names = partial(records_named, settings.schema, every), [*every]
    decisions, notes = _decided(holding, given), list[str]()
    for pair in _record_pairs(given, "past_merges", names, holding, notes):
        if decisions.verdicts.get(pair) is Verdict.DISTINCT:
            notes.append(f"The past merge of {_in_words(pair)} lost to a verified distinct.")
        else:
            decisions.verdicts[pair] = Verdict.MATCH
    relationships = _record_pairs(given, "relationships", names, holding, notes)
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


def check_has_model(matching: Matching, option: str) -> None:
    if matching.method is not Method.LEARNER:
        raise InputError(f"{option} is for the model's scores, and rules make these clusters.")


def _settings_file(path: Path | None) -> SettingsFile:
    if path is None:
        return SettingsFile(Settings(format=1), {})
    with about(path), path.open("rb") as opened:
        return read_settings(opened.read(MAX_BYTES + 1))


def _saved_model(model: Path | TrainedModel | None) -> TrainedModel | None:
    if not isinstance(model, Path):
        return model
    with about(model):
        return TrainedModel.from_json(model.read_bytes())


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

    # Several files at once would pass a memory limit.
    read = in_threads(source_of, names) if backend is IN_MEMORY else map(source_of, names)
    return dict(zip(names, read, strict=True))


def _read_related(name: str, file: SettingsFile, given: Given, backend: Backend) -> RelatedFile:
    """Reads a related table.

    Of the options that say how sources are read, only the encoding is likely to be shared.
    """
    origin, saved = (
        given.related_tables[name].origin,
        file.settings.reading.get(name, ReadOptions()),
    )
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


def _settings(
    file: SettingsFile,
    model: TrainedModel | None,
    readings: dict[str, Reading],
    given: Given,
    related: Sequence[RelatedSpec],
) -> Settings:
    """Gives the settings. An option outranks the settings file, which outranks a saved model."""
    tables = {name: each.table.values for name, each in readings.items()}
    as_trained = model.schema_for(tables) if model else None
    with about(given.config):
        settings = file.fitted(tables, as_trained, related)
    schema = settings.schema
    with about(given.naming("party")):
        for text in given.parties:
            schema = with_party(schema, Party.parse(text, schema))
        schema = checked_schema(schema, {name: x.column_names for name, x in tables.items()})
    settings = replace(
        settings,
        schema=_with_source_options(schema, given),
        matching=_matching(settings.matching, given.matching, schema, given.naming),
        seed=settings.seed if given.seed is None else given.seed,
    )
    if branches := given.matching.branches:
        option = given.naming("branches")
        check_has_model(settings.matching, option)
        with about(option):
            answered = with_branches(settings.schema, branches)
            if model and answered != settings.schema:
                raise InputError("The saved model was trained with another answer, and keeps that.")
        settings = replace(settings, schema=answered)
    settings.matching.check(settings.schema)
    if model:
        check_has_model(settings.matching, given.naming("model"))
    return settings


def _matching(saved: Matching, chosen: MatchingOptions, schema: Schema, naming: Naming) -> Matching:
    if chosen.graded_rules and (chosen.rules or chosen.groups):
        raise InputError(
            f"{naming('graded_rules')} goes with neither {naming('rule')} nor {naming('groups')}: "
            f"it finds the groups itself, and {naming('exact_pass')} adds equal values to it."
        )
    if chosen.rules:
        saved = replace(saved, method=Method.RULES, threshold=None, rules=tuple(chosen.rules))
    if chosen.graded_rules:
        saved = replace(saved, method=Method.GRADED, graded=_rule_set(chosen.graded_rules, schema))
    if chosen.groups:
        method = Method.LEARNER if saved.method is Method.GRADED else saved.method
        saved = replace(saved, method=method, graded=_rule_set(chosen.groups, schema), groups=True)
    if chosen.threshold is not None:
        saved = _with_threshold(saved, chosen.threshold, naming("threshold"))
    exact = (exact_rule(each.split(","), schema) for each in chosen.exact_passes)
    return replace(saved, rules=(*saved.rules, *exact))


def _with_threshold(matching: Matching, threshold: float, option: str) -> Matching:
    if not LOWEST_THRESHOLD <= threshold <= HIGHEST_THRESHOLD:
        raise InputError(
            f"{option} must be from {LOWEST_THRESHOLD} to {HIGHEST_THRESHOLD}: "
            "0.9 merges what is 90% sure."
        )
    check_has_model(matching, option)
    return replace(matching, threshold=threshold)


def _rule_set(name: str, schema: Schema) -> GradedRules:
    path = Path(name)
    with about(path):
        if name in SHIPPED:
            return read_rules(shipped_file(name), schema)
        if not path.is_file():
            raise InputError(f"There is no such file. Name one, or {' or '.join(SHIPPED)}.")
        with path.open("rb") as opened:
            return read_rules(opened.read(MAX_BYTES + 1), schema)


def _record_pairs(
    given: Given, option: str, sources: list[str], holding: _Holding, notes: list[str]
) -> list[RefPair]:
    """Reads pairs, without those that name an absent record, as one merged away often is."""
    if (origin := getattr(given, option)) is None:
        return []
    name = called(origin, given.naming(option))
    with about(name):
        pairs = read_record_pairs(origin, sources)
    refs = [ref for pair in pairs for ref in pair]
    rows = holding(refs).rows_of(refs)
    is_here = (rows[0::2] >= 0) & (rows[1::2] >= 0)
    if not is_here.all():
        notes.append(
            f"{name}: Left out {(~is_here).sum():,} of {len(pairs):,} pairs, for a record that is "
            f"in no source. The first is {_in_words(pairs[int(is_here.argmin())])}."
        )
    return [pair for pair, kept in zip(pairs, is_here, strict=True) if kept]


def _in_words(pair: RefPair) -> str:
    return " and ".join(quoted(" ".join(each)) for each in pair)


def _with_source_options(schema: Schema, given: Given) -> Schema:
    with about(given.naming("country")):
        country = checked_country(given.country)
    sources = (
        replace(
            source,
            date_order=given.date_order or source.date_order,
            country=country or source.country,
            no_pairs_within=source.no_pairs_within or source.name in given.duplicate_free,
            one_per_cluster=source.one_per_cluster or source.name in given.duplicate_free,
        )
        for source in schema.sources
    )
    return replace(schema, sources=tuple(sources))


def _decided(holding: _Holding, given: Given) -> Decisions:
    decisions, path, labels = Decisions({}), given.decisions, given.labels
    if path:
        with about(path):
            decisions = read_decisions(path.read_bytes())
            decisions.among(holding([*decisions.records]))
    if labels is not None:
        with about(called(labels, given.naming("labels"))):
            labelled = read_labels(labels)
            for pair, verdict in labelled.verdicts.items():
                if decisions.verdicts.setdefault(pair, verdict) != verdict:
                    raise InputError(f"It has another verdict than {path} on {_in_words(pair)}.")
            decisions.among(holding([*decisions.records]))
            decisions.signatures.update(labelled.signatures)
    return decisions


def called(origin: Origin, table_name: str) -> str:
    return str(origin) if isinstance(origin, Path) else table_name


@contextmanager
def about(subject: Path | str | None) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{subject}: {error}" if subject else str(error)) from error


@contextmanager
def naming_options(naming: Naming) -> Iterator[None]:
    try:
        yield
    except OptionError as error:
        raise InputError(f"{error} See {', '.join(map(naming, error.options))}.") from error
