"""Says settings that were made for other files in the names of a project's sources and columns."""

from typing import Any, NamedTuple, TypeVar, cast

from msgspec import Struct
from msgspec.structs import asdict, replace

from mastering.engine.blocking.checking import check_model
from mastering.engine.blocking.model import BlockingModel
from mastering.engine.core.errors import InputError
from mastering.engine.core.schema import Schema, SourceSpec
from mastering.engine.preparing.mapping import (
    with_columns,
    with_source,
    with_sources_renamed,
    without_source,
)
from mastering.engine.related_tables.spec import RelatedSpec, with_totals
from mastering.engine.rules.expressions import RuleError, parse_rule
from mastering.engine.rules.names import conditions_of
from mastering.engine.settings.counterparts import Counterparts
from mastering.engine.settings.dependants import Pruning
from mastering.engine.settings.file import Settings

_Spec = TypeVar("_Spec")
_NAMING_SOURCES = ("source", "sources", "preferred_sources")


class Moved(NamedTuple):
    settings: Settings
    losses: list[str]
    """Each sentence names a setting that rests on a source or a column that is not there."""


def moved(settings: Settings, paired: Counterparts, related: tuple[RelatedSpec, ...]) -> Moved:
    """Moves settings to other sources and columns.

    Attributes keep their names. Columns that the settings do not know are mapped as usual.
    """
    before = replace(paired.schema, sources=_renamed_sources(paired))
    after = _as_here(before, paired)
    outputs = _with_source_names(settings.outputs, paired.sources)
    rules = tuple(_with_column_names(rule, paired) for rule in outputs.matching.rules)
    first_ids = min(_new_names(outputs.first_ids_from, paired), default=outputs.first_ids_from)
    outputs = replace(
        outputs, matching=replace(outputs.matching, rules=rules), first_ids_from=first_ids
    )
    pruning = Pruning(with_totals(before, settings.related_tables), with_totals(after, related))
    blocking = settings.blocking and pruning.blocking(settings.blocking)
    if blocking and _can_work(blocking, before) and not _can_work(blocking, after):
        blocking = None  # None of its clauses is left, so one will be suggested.
    parts = asdict(pruning.outputs(outputs))
    return Moved(replace(settings, schema=after, blocking=blocking, **parts), pruning.losses)


def with_source_renamed(settings: Settings, old: str, new: str) -> Settings:
    """Gives the same settings for a source of another name, with the same columns."""
    schema = with_sources_renamed(settings.schema, {old: new})
    names = {x.name: y.name for x, y in zip(settings.schema.sources, schema.sources, strict=True)}
    return replace(
        _with_source_names(settings, names),
        schema=schema,
        reading={names.get(name, name): each for name, each in settings.reading.items()},
    )


def _renamed_sources(paired: Counterparts) -> tuple[SourceSpec, ...]:
    def renamed(spec: SourceSpec) -> SourceSpec:
        if spec.name not in paired.sources:
            return spec
        names = paired.columns[paired.sources[spec.of or spec.name]]
        feeds = {
            attribute: replace(feed, columns=tuple(names.get(x, x) for x in feed.columns))
            for attribute, feed in spec.feeds.items()
        }
        of = paired.sources.get(spec.of, "")
        return replace(spec, name=paired.sources[spec.name], of=of, feeds=feeds)

    return tuple(sorted(map(renamed, paired.schema.sources), key=lambda each: each.name))


def _as_here(schema: Schema, paired: Counterparts) -> Schema:
    """Drops the sources and columns that the project lacks, and adds those that only it has."""
    known = {each.name: each for each in schema.sources if not each.of}
    for name in known.keys() - paired.tables.keys():
        schema = without_source(schema, name)
    for name, table in sorted(paired.tables.items()):
        if name in known:
            # A person has said that none of the spare columns stands for these attributes.
            schema = with_columns(schema, name, table, barred=known[name].feeds)
        else:
            schema = with_source(schema, name, table, duplicate_free=False)
    return schema


def _with_source_names(spec: _Spec, names: dict[str, str]) -> _Spec:
    def within(field: str, value: Any) -> Any:
        if isinstance(value, Struct):
            return replace(value, **{x: within(x, y) for x, y in asdict(value).items()})
        if isinstance(value, tuple):
            return tuple(within(field, each) for each in value)
        return names.get(value, value) if field in _NAMING_SOURCES else value

    return cast(_Spec, within("", spec))


def _with_column_names(rule: str, paired: Counterparts) -> str:
    """Respells the names in an equality rule that stand for columns."""
    try:
        spans = {name.span for each in parse_rule(rule) for any_of in each for name in any_of}
        for start, end in sorted(spans, reverse=True):
            operands = conditions_of(rule[start:end], paired.schema)[0][0]
            old = {each.name for each in operands if each.is_column}
            new = {name for each in old for name in _new_names(each, paired)}
            if new and new != old:
                spelling = " OR ".join('"{}"'.format(x.replace('"', '""')) for x in sorted(new))
                rule = rule[:start] + (f"({spelling})" if len(new) > 1 else spelling) + rule[end:]
    except RuleError:
        pass  # It meant nothing before either, and its check says so.
    return rule


def _new_names(column: str, paired: Counterparts) -> set[str]:
    return {names[column] for names in paired.columns.values() if column in names}


def _can_work(model: BlockingModel, schema: Schema) -> bool:
    try:
        check_model(model, schema)
    except InputError:
        return False
    return True
