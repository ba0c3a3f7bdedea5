import pytest

from mastering.engine.core.errors import InputError
from mastering.engine.reading.labels import read_labels

HEADER = "left_source,left_id,right_source,right_id,verdict\n"


def test_labels_survive_a_spreadsheet(saved):
    clean = read_labels(saved(HEADER + "a,01,b,2,match\n"))
    header = HEADER.upper().replace(",", ";").replace("_", " ")
    resaved = "Labels\r\n" + header + "\r\nb;2;a;01;Match\r\n;;;;\r\n"
    assert len(clean.verdicts) == 1
    assert read_labels(saved(resaved.encode("utf-16"))) == clean


def test_a_header_alone_holds_no_labels(saved):
    assert read_labels(saved(HEADER)).verdicts == {}


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("\na,1,b,2,maybe\n", 'Line 3: The verdict "maybe"'),
        ("a,1,b,2,match\nb,2,a,1,distinct\n", "Line 3: An earlier line"),
        ("a,1,b,2,match\na,1,b\n", "Line 3 has 3 values"),
    ],
)
def test_a_bad_label_is_refused_with_its_line(saved, rows, message):
    with pytest.raises(InputError, match=message):
        read_labels(saved(HEADER + rows))
