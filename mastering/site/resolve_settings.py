"""Builds a run's settings from its options, its settings file and its saved model."""

from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from mastering.engine.core.errors import InputError, about, quoted
from mastering.engine.core.schema import Schema
from mastering.engine.core.yaml_files import MAX_BYTES
from mastering.engine.graded.files import SHIPPED, read_rules, shipped_file
from mastering.engine.graded.rules import GradedRules
from mastering.engine.learning.trained import TrainedModel
from mastering.engine.merge_list.exact import exact_rule
from mastering.engine.preparing.checking import checked_schema
from mastering.engine.preparing.company_lists import with_branches
from mastering.engine.preparing.countries import checked_country
from mastering.engine.reading.sources import Reading
from mastering.engine.related_tables.spec import RelatedSpec
from mastering.engine.settings import HIGHEST_THRESHOLD, LOWEST_THRESHOLD, Matching, Method
from mastering.engine.settings.file import Settings, SettingsFile, read_settings
from mastering.engine.settings.moving import with_source_renamed
from mastering.engine.settings.parties import Party, with_party
from mastering.site.resolve_notes import Naming, how_to_name
from mastering.site.resolve_options import Given, MatchingOptions


def settings_file(given: Given, sources: Sequence[str]) -> SettingsFile:
    """Reads the settings. Those of one source also serve one source of another name."""
    if (path := given.config) is None:
        return SettingsFile(Settings(format=1), {})
    with about(path), path.open("rb") as opened:
        file = read_settings(opened.read(MAX_BYTES + 1))
        known = [each.name for each in file.settings.schema.sources if not each.of]
        if len(known) == len(sources) == 1:
            return SettingsFile(with_source_renamed(file.settings, *known, *sources), file.lines)
        if known and not {*known} & {*sources}:
            raise InputError(
                f"None of its sources is here. They are {', '.join(map(quoted, known))}. "
                + how_to_name(known[0], given.naming)
            )
        return file


def saved_model(model: Path | TrainedModel | None) -> TrainedModel | None:
    if not isinstance(model, Path):
        return model
    with about(model):
        return TrainedModel.from_json(model.read_bytes())


def chosen_settings(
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


def check_has_model(matching: Matching, option: str) -> None:
    if matching.method is not Method.LEARNER:
        raise InputError(f"{option} is for the model's scores, and rules make these clusters.")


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
