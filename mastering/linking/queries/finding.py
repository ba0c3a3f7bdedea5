"""Finds a few rows in the list while a request waits, with the scores that a file would get."""

from collections.abc import Mapping, Sequence
from functools import lru_cache

import pyarrow as pa
import pyarrow.compute as pc

from mastering.engine.core.threads import without_threads
from mastering.engine.linking.columns import pair_columns, searched_attributes
from mastering.engine.linking.links import Links
from mastering.engine.linking.model import LinkModel
from mastering.engine.linking.stage import DEFAULT_PRECISION, link
from mastering.engine.pairing.attributes import Placing
from mastering.engine.preparing.text import blank_to_null
from mastering.linking.models import LinkRun, MasterList
from mastering.linking.queries import answers_of, key_of

_SAMPLED_ROWS = 100


def find_in_list(
    listed: MasterList, rows: Sequence[Mapping[str, str | None]]
) -> tuple[Links, Placing]:
    """Looks rows up in the list.

    Headers are the list's or the latest file's. If none is, the values show what they hold.
    """
    headers = dict.fromkeys(name for row in rows for name in row)
    columns = {x: pa.array([row.get(x) for row in rows], pa.string()) for x in headers}
    table = pa.table({x: blank_to_null(pc.utf8_trim_whitespace(y)) for x, y in columns.items()})
    run = LinkRun.current(listed.project)
    run = run if run and run.master_list_id == listed.pk else None
    of_file = {x["name"]: x["attribute"] for x in run.columns if x["attribute"]} if run else {}
    said = {name: of_file[name] for name in headers if name in of_file}
    paired = Placing.by_name(listed.reference.schema, table, said=said)
    if table.num_columns and len(paired.unused) == table.num_columns:
        paired = pair_columns(table, listed.reference.columns, listed.reference.schema)

    model = run.model if run else None
    if not model or not {x.attribute for x in paired.columns.values()} <= {*of_file.values(), None}:
        model = _model_of_the_list(listed, frozenset(searched_attributes(paired)))
    texts = (text for row in rows for text in row.values() if text)
    answers = answers_of(listed.project).filter(first_key__in=[*map(first_key, texts)])
    with without_threads():
        return link(paired, listed.reference, [x.answer for x in answers], model=model), paired


def first_key(text: str) -> str:
    return key_of({"": [text]})


@lru_cache(16)
def _model_of_the_list(listed: MasterList, attributes: frozenset[str]) -> LinkModel | None:
    """Trains on the list alone, with the fullest of a few of its rows standing in for a file."""
    reference = listed.reference
    feeds = reference.schema.sources[0].feeds
    names = [column for name in feeds if name in attributes for column in feeds[name].columns]
    if not names:
        return None
    sample = reference.columns.select(names).take(reference.sample(_SAMPLED_ROWS))
    filled = [sum(map(bool, row.values())) for row in sample.to_pylist()]
    row = sample.slice(filled.index(max(filled)), 1)
    return link(Placing.by_name(reference.schema, row), reference, (), DEFAULT_PRECISION).model
