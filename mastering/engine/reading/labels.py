"""Reads a `labels.csv`, as a project exports it."""

from mastering.engine.core.decisions import PAIR_COLUMNS, Decisions, RefPair, Signature, Verdict
from mastering.engine.core.errors import InputError, quoted
from mastering.engine.core.names import names_like
from mastering.engine.core.records import RecordRef
from mastering.engine.reading.files import Origin, read_table
from mastering.engine.reading.findings import Findings
from mastering.engine.reading.options import ReadOptions
from mastering.engine.reading.sources import about_ragged

LABEL_COLUMNS = (*PAIR_COLUMNS, "verdict")


def read_labels(origin: Origin) -> Decisions:
    """Reads a file of labels. The columns of a `Signature` are optional."""
    findings = Findings(ReadOptions())
    table = read_table(origin, findings)
    if findings.ragged:
        raise InputError(about_ragged(findings.ragged))
    signing = [name for name in Signature._fields if names_like(name, table.values.column_names)]
    columns = [
        table.values[table.column_called(x)].fill_null("") for x in (*LABEL_COLUMNS, *signing)
    ]
    verdicts: dict[RefPair, Verdict] = {}
    signatures: dict[tuple[RecordRef, ...], Signature] = {}
    for line, *cells in zip(table.lines, *(each.to_pylist() for each in columns), strict=True):
        try:
            pair = RefPair.of(RecordRef(*cells[:2]), RecordRef(*cells[2:4]))
            verdict = _verdict(cells[4])
            if verdicts.setdefault(pair, verdict) != verdict:
                raise InputError(f"An earlier line labels the same pair as {verdicts[pair]}.")
        except InputError as error:
            raise InputError(f"{findings.unit.capitalize()} {line:,}: {error}") from error
        if any(cells[5:]):
            signatures[pair] = Signature(**dict(zip(signing, cells[5:], strict=True)))
    return Decisions(verdicts, signatures=signatures)


def _verdict(text: str) -> Verdict:
    try:
        return Verdict(text.lower())
    except ValueError:
        raise InputError(f"The verdict {quoted(text)} is not match, distinct or unsure.") from None
