"""Reads and checks all that `samewise resolve` is given, so that refusals come before any work."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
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
from mastering.engine.core.records import RecordRef, Records
from mastering.engine.core.schema import DateOrder, Schema
from mastering.engine.core.threads import in_threads
from mastering.engine.core.yaml_files import MAX_BYTES
from mastering.engine.graded.files import SHIPPED, read_rules, shipped_file
from mastering.engine.graded.rules import GradedRules
from mastering.engine.merge_list.exact import exact_rule
from mastering.engine.reading.decisions import read_decisions
from mastering.engine.reading.files import source_name
from mastering.engine.reading.labels import read_labels
from mastering.engine.reading.options import OptionError, ReadOptions
from mastering.engine.reading.record_pairs import read_record_pairs
from mastering.engine.reading.sources import Reading
from mastering.engine.reading.stage import Source, SourceRows, read_on, records_named
from mastering.engine.settings import HIGHEST_THRESHOLD, LOWEST_THRESHOLD, Matching, Method
from mastering.engine.settings.file import Settings, SettingsFile, read_settings

_Holding = Callable[[Sequence[RecordRef]], Records]
"""Gives records that include those of the named ones that exist."""


class MatchingFlags(NamedTuple):
    rules: Sequence[str]
    graded_rules: str
    groups: str
    exact_passes: Sequence[str]
    threshold: float | None


class Given(NamedTuple):
    """What the command line names, besides the sources."""

    options: ReadOptions
    duplicate_free: Sequence[str]
    date_order: DateOrder | None
    config: Path | None
    flags: MatchingFlags
    labels: Path | None
    decisions: Path | None
    relationships: Path | None
    past_merges: Path | None
    seed: int | None

    @property
    def paths(self) -> list[Path]:
        rule_sets = [Path(each) for each in (self.flags.graded_rules, self.flags.groups) if each]
        return [*(each for each in self if isinstance(each, Path)), *rule_sets]


@dataclass(frozen=True)
class Inputs:
    readings: dict[str, Reading]
    records: dict[str, SourceRows]
    settings: Settings
    decisions: Decisions
    relationships: list[RefPair]
    notes: list[str]


def read_inputs(files: Sequence[Path], given: Given, backend: Backend) -> Inputs:
    sources, settings = _read_sources(files, given, backend)
    readings = {name: each.reading for name, each in sources.items()}
    records = {name: each.rows for name, each in sources.items()}
    holding, names = partial(records_named, settings.schema, records), [*sources]
    decisions, notes = _decided(holding, given.labels, given.decisions), list[str]()
    for pair in _record_pairs(given.past_merges, names, holding, notes):
        if decisions.verdicts.get(pair) is Verdict.DISTINCT:
            notes.append(f"The past merge of {_in_words(pair)} lost to a verified distinct.")
        else:
            decisions.verdicts[pair] = Verdict.MATCH
    relationships = _record_pairs(given.relationships, names, holding, notes)
    return Inputs(readings, records, settings, decisions, relationships, notes)


def _read_sources(
    files: Sequence[Path], given: Given, backend: Backend
) -> tuple[dict[str, Source], Settings]:
    """A flag takes the place of what the settings file says."""
    config = given.config
    file = SettingsFile(Settings(format=1), {})
    if config:
        with _about(config), config.open("rb") as opened:
            file = read_settings(opened.read(MAX_BYTES + 1))
    paths = dict(_named(files, given.duplicate_free))

    def source_of(name: str) -> Source:
        saved = file.settings.reading.get(name, ReadOptions())
        chosen = ReadOptions(**msgspec.to_builtins(saved) | msgspec.to_builtins(given.options))
        with _about(paths[name]), _naming_flags():
            return read_on(backend, paths[name], chosen)

    # Several files at once would pass a memory limit.
    read = in_threads(source_of, paths) if backend is IN_MEMORY else map(source_of, paths)
    sources = dict(zip(paths, read, strict=True))
    with _about(config):
        settings = file.fitted({name: x.reading.table.values for name, x in sources.items()})
    settings = replace(
        settings,
        schema=_with_flags(settings.schema, given.duplicate_free, given.date_order),
        matching=_matching(settings.matching, given.flags, settings.schema),
        seed=settings.seed if given.seed is None else given.seed,
    )
    settings.matching.check(settings.schema)
    return sources, settings


def _matching(saved: Matching, flags: MatchingFlags, schema: Schema) -> Matching:
    if flags.graded_rules and (flags.rules or flags.groups):
        raise InputError(
            "--graded-rules goes with neither --rule nor --groups: it finds the groups itself, "
            "and --exact-pass adds equal values to it."
        )
    if flags.rules:
        saved = replace(saved, method=Method.RULES, threshold=None, rules=tuple(flags.rules))
    if flags.graded_rules:
        saved = replace(saved, method=Method.GRADED, graded=_rule_set(flags.graded_rules, schema))
    if flags.groups:
        method = Method.LEARNER if saved.method is Method.GRADED else saved.method
        saved = replace(saved, method=method, graded=_rule_set(flags.groups, schema), groups=True)
    if flags.threshold is not None:
        saved = _with_threshold(saved, flags.threshold)
    exact = (exact_rule(each.split(","), schema) for each in flags.exact_passes)
    return replace(saved, rules=(*saved.rules, *exact))


def _with_threshold(matching: Matching, threshold: float) -> Matching:
    if not LOWEST_THRESHOLD <= threshold <= HIGHEST_THRESHOLD:
        raise InputError(
            f"--threshold must be from {LOWEST_THRESHOLD} to {HIGHEST_THRESHOLD}: "
            "0.9 merges what is 90% sure."
        )
    if matching.method is not Method.LEARNER:
        raise InputError("--threshold is for the model's scores, and rules make these clusters.")
    return replace(matching, threshold=threshold)


def _rule_set(name: str, schema: Schema) -> GradedRules:
    path = Path(name)
    with _about(path):
        if name in SHIPPED:
            return read_rules(shipped_file(name), schema)
        if not path.is_file():
            raise InputError(f"There is no such file. Name one, or {' or '.join(SHIPPED)}.")
        with path.open("rb") as opened:
            return read_rules(opened.read(MAX_BYTES + 1), schema)


def _record_pairs(
    path: Path | None, sources: list[str], holding: _Holding, notes: list[str]
) -> list[RefPair]:
    """Without those that name a record that is not here, as one that was merged away often is."""
    if path is None:
        return []
    with _about(path):
        pairs = read_record_pairs(path, sources)
    refs = [ref for pair in pairs for ref in pair]
    rows = holding(refs).rows_of(refs)
    is_here = (rows[0::2] >= 0) & (rows[1::2] >= 0)
    if not is_here.all():
        notes.append(
            f"{path}: Left out {(~is_here).sum():,} of {len(pairs):,} pairs, for a record that is "
            f"in no source. The first is {_in_words(pairs[int(is_here.argmin())])}."
        )
    return [pair for pair, kept in zip(pairs, is_here, strict=True) if kept]


def _in_words(pair: RefPair) -> str:
    return " and ".join(quoted(" ".join(each)) for each in pair)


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


def _decided(holding: _Holding, labels: Path | None, path: Path | None) -> Decisions:
    decisions = Decisions({})
    if path:
        with _about(path):
            decisions = read_decisions(path.read_bytes())
            decisions.among(holding([*decisions.records]))
    if labels:
        with _about(labels):
            for pair, verdict in read_labels(labels).items():
                if decisions.verdicts.setdefault(pair, verdict) != verdict:
                    raise InputError(f"It has another verdict than {path} on {_in_words(pair)}.")
            decisions.among(holding([*decisions.records]))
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
