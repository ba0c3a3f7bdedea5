from functools import partial

import pytest

from mastering.engine.reading.files import read_pieces
from mastering.engine.reading.findings import Findings
from mastering.engine.reading.options import ReadOptions
from mastering.engine.reading.summary_rows import pieces_without_summary_rows

HEADER, BODY = "name;kg;paid\n", "Ann;60;1.200,50\nBob;70;30\nCy;80;\n"

SKIPPED = {
    "totals": (f"{BODY}Total;210;1.230,50\n", "line 5, a row of totals"),
    "one total of two": (f"{BODY}Grand total:;70;1230.5\n;;\n", "line 5, a row of totals"),
    "units": (f";kg;EUR\n{BODY}", 'line 2, a row of units and not a record: "kg, EUR"'),
    "dashes for no unit": (f";-;-\n{BODY}", "line 2, a row of units"),
    "units in brackets": (f"[-];(kg);(in €)\n{BODY}", "line 2, a row of units"),
}


@pytest.mark.parametrize(("rows", "note"), SKIPPED.values(), ids=SKIPPED)
def test_a_row_of_totals_or_units_is_skipped_with_a_note(read, rows, note):
    reading = read(HEADER + rows)
    assert reading.table.values == read(HEADER + BODY).table.values
    assert note in " ".join(reading.notes)


KEPT = {
    "a company called Total": f"{HEADER}{BODY}Total;75;40\n",
    "a Total with a town": "name;town;paid\nAnn;Ely;5\nBob;Rye;6\nTotal;Paris;11\n",
    "a Total with nothing else": f"{HEADER}{BODY}Total;;\n",
    "a Total that is not last": f"{HEADER}{BODY}Total;210;\nDi;5;\n",
    "a sum under another name": f"{HEADER}{BODY}Totally;210;\n",
    "a third row numbered 3": "name;id\nBP;1\nEsso;2\nTotal;3\n",
    "nothing but zeros": "name;paid\nBP;0\nEsso;0\nTotal;0\n",
    "a unit beside a name": f"{HEADER}Di;kg;\n{BODY}",
    "a name that is a unit": f"{HEADER}Oz;;\n{BODY}",
    "initials and sizes": "first;last;size\nM;G;L\nAnn;Lee;S\n",
    "dashes for missing": f"{HEADER}Min;-;-\n{BODY}",
}


@pytest.mark.parametrize("content", KEPT.values(), ids=KEPT)
def test_a_record_that_only_resembles_one_is_kept(read, content):
    assert len(read(content).table) == content.count("\n") - 1


@pytest.mark.parametrize(("total", "count"), [(21_000, 300), (21_001, 301)])
def test_a_total_is_checked_against_every_piece(saved, total, count):
    path, findings = saved(f"{HEADER};kg;\n{BODY * 100}Total;{total};\n"), Findings(ReadOptions())
    pieces = list(pieces_without_summary_rows(partial(read_pieces, path, size=500), findings))
    assert len(pieces) > 2
    assert sum(len(each.values) for each in pieces) == count
    assert len(findings.notes) == 302 - count
