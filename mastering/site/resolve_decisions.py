"""Reads what people have said about the records that are to be resolved."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from mastering.engine.core.decisions import Decisions, RefPair, Verdict
from mastering.engine.core.errors import InputError, about, quoted
from mastering.engine.core.records import RecordRef, Records
from mastering.engine.core.schema import Schema
from mastering.engine.reading.decisions import read_decisions
from mastering.engine.reading.labels import read_labels
from mastering.engine.reading.parties import with_party_rows
from mastering.engine.reading.record_pairs import read_record_pairs
from mastering.engine.reading.stage import SourceRows, records_named
from mastering.site.resolve_notes import called, how_to_name
from mastering.site.resolve_options import Given

_Holding = Callable[[Sequence[RecordRef]], Records]
"""Gives records that include those of the named ones that exist."""


class KnownPairs(NamedTuple):
    decisions: Decisions
    relationships: list[RefPair]
    notes: list[str]


def read_known_pairs(given: Given, schema: Schema, records: Mapping[str, SourceRows]) -> KnownPairs:
    """Reads the decisions, labels, past merges and relationships that name these records."""
    every = with_party_rows(schema, records)
    holding, names = partial(records_named, schema, every), [*every]
    decisions, notes = _decided(holding, names, given), list[str]()
    for pair in _record_pairs(given, "past_merges", names, holding, notes):
        if decisions.verdicts.get(pair) is Verdict.DISTINCT:
            notes.append(f"The past merge of {_in_words(pair)} lost to a verified distinct.")
        else:
            decisions.verdicts[pair] = Verdict.MATCH
    return KnownPairs(
        decisions, _record_pairs(given, "relationships", names, holding, notes), notes
    )


def _decided(holding: _Holding, sources: list[str], given: Given) -> Decisions:
    def check(decisions: Decisions) -> None:
        # No source is guessed, since another file's ids may well be those of other records.
        if unknown := min({ref.source for ref in decisions.records} - {*sources}, default=None):
            raise InputError(
                f"It names the source {quoted(unknown)}, and the sources are "
                f"{', '.join(map(quoted, sources))}. {how_to_name(unknown, given.naming)}"
            )
        decisions.among(holding([*decisions.records]))

    decisions, path, labels = Decisions({}), given.decisions, given.labels
    if path:
        with about(path):
            decisions = read_decisions(path.read_bytes())
            check(decisions)
    if labels is not None:
        with about(called(labels, given.naming("labels"))):
            labelled = read_labels(labels)
            for pair, verdict in labelled.verdicts.items():
                if decisions.verdicts.setdefault(pair, verdict) != verdict:
                    raise InputError(f"It has another verdict than {path} on {_in_words(pair)}.")
            check(decisions)
            decisions.signatures.update(labelled.signatures)
    return decisions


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
