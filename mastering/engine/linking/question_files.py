"""Writes questions as a table that a person fills in, and reads the answers in it."""

from collections.abc import Sequence

import pyarrow as pa

from mastering.engine.core.decisions import RefPair, Verdict
from mastering.engine.core.errors import InputError, quoted
from mastering.engine.core.names import names_like
from mastering.engine.core.records import BETWEEN_VALUES
from mastering.engine.linking.answers import Answer, values_at
from mastering.engine.linking.columns import records_of
from mastering.engine.linking.links import SHOWN, Candidate, Question, free_name
from mastering.engine.pairing.attributes import Placing

ANSWER, NONE_OF_THESE = "answer", "none"

_ID_COLUMNS = [f"candidate_{place}_id" for place in range(1, SHOWN + 1)]
_OWN_COLUMNS = [
    ANSWER,
    "rows",
    *(each.removesuffix("_id") + end for each in _ID_COLUMNS for end in ("_id", "", "_score")),
]


def questions_table(questions: Sequence[Question], paired: Placing) -> pa.Table:
    """Lays out the paired columns, an empty `answer`, the count of rows and the candidates."""
    asked = paired.values.select([*_headers(paired)]).rename_columns([*_headers(paired).values()])
    columns = [
        pa.nulls(len(questions), pa.string()),
        pa.array([x.rows for x in questions], pa.int64()),
    ]
    for place in range(SHOWN):
        shown = [x.candidates[place] if place < len(x.candidates) else None for x in questions]
        columns += [
            pa.array([each and each.id for each in shown], pa.string()),
            pa.array([each and _in_one_text(each) for each in shown], pa.string()),
            pa.array([each and each.score for each in shown], pa.float64()),
        ]
    asked = asked.take(pa.array([each.row for each in questions], pa.int64()))
    return pa.table([*asked.columns, *columns], [*asked.column_names, *_OWN_COLUMNS])


def answers_in(table: pa.Table, paired: Placing) -> list[Answer]:
    """Reads the rows whose `answer` is filled in.

    The table may have the headers of this file or of the list, as next month's may differ.
    """
    if not (answer := names_like(ANSWER, table.column_names)):
        raise InputError(f"There is no column {quoted(ANSWER)}, for an id of the list or none.")
    table, columns = table.filter(table[answer[0]].is_valid()), {}
    for column, header in _headers(paired).items():
        names = (header, str(paired.of(column).attribute))
        if not (found := [x for name in names for x in names_like(name, table.column_names)]):
            raise InputError(
                f"There is no column {quoted(header)}, and answers go by the values of all the "
                "paired columns. Add it, or leave it unpaired."
            )
        columns[column] = table[found[0]]
    if not len(table):
        return []
    records = records_of(Placing(paired.schema, pa.table(columns), paired.columns))
    shown = table.select([x for x in _ID_COLUMNS if x in table.column_names]).to_pylist()
    answers = []
    for row, text in enumerate(table[answer[0]].to_pylist()):
        values, ids = values_at(records, row), [*filter(None, shown[row].values())] if shown else []
        is_none = text.casefold() == NONE_OF_THESE and text not in ids
        answers.append(Answer.none_of(values, ids) if is_none else Answer(values, text))
    return answers


def answers_of_labels(
    labels: dict[RefPair, Verdict], paired: Placing, ids: pa.Array, list_name: str
) -> list[Answer]:
    """Turns labels on pairs of a row and a row of the list into an answer for each row."""
    records, rows = records_of(paired), {each: n for n, each in enumerate(ids.to_pylist())}
    verdicts: dict[int, dict[Verdict, list[str]]] = {}
    for pair, verdict in labels.items():
        own, listed = sorted(pair, key=lambda each: each.source == list_name)
        if own.source == list_name or listed.source != list_name or own.id not in rows:
            names = " and ".join(quoted(" ".join(each)) for each in pair)
            raise InputError(f"{names} are not a row of the file and one of {quoted(list_name)}.")
        verdicts.setdefault(rows[own.id], {}).setdefault(verdict, []).append(listed.id)
    answers = []
    for row, given in verdicts.items():
        if len(matches := given.get(Verdict.MATCH, [])) > 1:
            raise InputError(f"The row {quoted(ids[row].as_py())} has two matches in the list.")
        if matches:
            answers.append(Answer(values_at(records, row), matches[0]))
        elif Verdict.DISTINCT in given:
            answers.append(Answer.none_of(values_at(records, row), given[Verdict.DISTINCT]))
    return answers


def _headers(paired: Placing) -> dict[str, str]:
    """Gives what each paired column is called in the table of questions."""
    taken = {*_OWN_COLUMNS}
    used = (each for each in paired.values.column_names if paired.of(each).attribute)
    return {each: free_name(each, "file", taken) for each in used}


def _in_one_text(candidate: Candidate) -> str:
    return BETWEEN_VALUES.join(filter(None, candidate.columns.values()))
