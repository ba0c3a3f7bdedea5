"""Reads and checks all that `samewise resolve` is given, so that refusals come before any work."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import msgspec
from msgspec.structs import replace

from mastering.engine.core.decisions import Decisions
from mastering.engine.core.errors import InputError, quoted
from mastering.engine.core.records import Records, SourceTable
from mastering.engine.core.schema import DateOrder, Schema
from mastering.engine.reading.decisions import read_decisions
from mastering.engine.reading.files import source_name
from mastering.engine.reading.labels import read_labels
from mastering.engine.reading.options import OptionError, ReadOptions
from mastering.engine.reading.sources import Reading, read_source
from mastering.engine.settings import Matching, Method
from mastering.engine.settings_file import MAX_BYTES, Settings, SettingsFile, read_settings


@dataclass(frozen=True)
class Inputs:
    readings: dict[str, Reading]
    originals: Records
    settings: Settings
    decisions: Decisions

    @property
    def tables(self) -> dict[str, SourceTable]:
        return {name: reading.table for name, reading in self.readings.items()}


def read_inputs(
    files: Sequence[Path],
    options: ReadOptions,
    duplicate_free: Sequence[str],
    date_order: DateOrder | None,
    config: Path | None,
    rules: Sequence[str],
    labels: Path | None,
    decisions: Path | None,
    seed: int | None,
) -> Inputs:
    """A flag takes the place of what the settings file says."""
    file = SettingsFile(Settings(format=1), {})
    if config:
        with _about(config), config.open("rb") as opened:
            file = read_settings(opened.read(MAX_BYTES + 1))
    readings = {}
    for name, path in _named(files, duplicate_free):
        saved = file.settings.reading.get(name, ReadOptions())
        chosen = ReadOptions(**msgspec.to_builtins(saved) | msgspec.to_builtins(options))
        with _about(path), _naming_flags():
            readings[name] = read_source(path, chosen)
    tables = {name: reading.table for name, reading in readings.items()}
    with _about(config):
        settings = file.fitted({name: table.values for name, table in tables.items()})
    settings = replace(
        settings,
        schema=_with_flags(settings.schema, duplicate_free, date_order),
        matching=Matching(Method.RULES, rules=tuple(rules)) if rules else settings.matching,
        seed=settings.seed if seed is None else seed,
    )
    settings.matching.check(settings.schema)
    originals = Records.union(settings.schema, tables)
    return Inputs(readings, originals, settings, _decided(originals, labels, decisions))


def _named(files: Sequence[Path], duplicate_free: Sequence[str]) -> list[tuple[str, Path]]:
    names = [source_name(path.name) for path in files]
    for name in names:
        if names.count(name) > 1:
            raise InputError(f"Two files would both be the source {quoted(name)}. Rename one.")
    for name in duplicate_free:
        if name not in names:
            known = ", ".join(map(quoted, names))
            raise InputError(f"--duplicate-free names {quoted(name)}, and the sources are {known}.")
    return sorted(zip(names, files, strict=True))


def _with_flags(schema: Schema, duplicate_free: Sequence[str], order: DateOrder | None) -> Schema:
    sources = (
        replace(
            source,
            date_order=order or source.date_order,
            no_pairs_within=source.no_pairs_within or source.name in duplicate_free,
            one_per_cluster=source.one_per_cluster or source.name in duplicate_free,
        )
        for source in schema.sources
    )
    return replace(schema, sources=tuple(sources))


def _decided(records: Records, labels: Path | None, path: Path | None) -> Decisions:
    decisions = Decisions({})
    if path:
        with _about(path):
            decisions = read_decisions(path.read_bytes())
            decisions.among(records)
    if labels:
        with _about(labels):
            for pair, verdict in read_labels(labels).items():
                if decisions.verdicts.setdefault(pair, verdict) != verdict:
                    names = " and ".join(quoted(" ".join(each)) for each in pair)
                    raise InputError(f"It has another verdict than {path} on {names}.")
            decisions.among(records)
    return decisions


@contextmanager
def _about(path: Path | None) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}: {error}" if path else str(error)) from error


@contextmanager
def _naming_flags() -> Iterator[None]:
    try:
        yield
    except OptionError as error:
        flags = ", ".join(f"--{option.replace('_', '-')}" for option in error.options)
        raise InputError(f"{error} See {flags}.") from error
