import zipfile

import pytest

from mastering.engine.core.errors import InputError
from mastering.engine.reading.archives import unpacked
from tests.engine.reading.packed import workbook, zipped

PEOPLE = "id,name\n1,Ann\n"
CLUTTER = {"__MACOSX/._a.csv": "\0", "data/": "", ".DS_Store": "\0", "Thumbs.db": "\0"}


@pytest.mark.parametrize("content", [PEOPLE, workbook(S={"A1": ["id", "name"], "A2": [1, "Ann"]})])
def test_a_zip_of_one_file_is_read_as_that_file(read, content):
    reading = read(zipped({"data/a": content, **CLUTTER}))
    assert reading.table.values.to_pylist() == [{"id": "1", "name": "Ann"}]


def test_files_keep_their_names_but_not_their_folders(saved):
    names = ["a.csv", "2024/a.csv", "../../b.csv", r"C:\c.csv", "d\n?.csv", "é" * 300 + ".csv"]
    with unpacked(saved(zipped(dict.fromkeys(names, PEOPLE)))) as files:
        assert [each.stem for each in files] == ["a", "a", "b", "c", "d _", "é" * 98]
        assert {each.read_text() for each in files} == {PEOPLE}
        [folder] = {each.parent.parent for each in files}
    assert not folder.exists()


REFUSED = {
    "several files": (zipped({"a.csv": PEOPLE, "b.csv": PEOPLE}), "holds 2 files"),
    "no file": (zipped(CLUTTER), "holds no file"),
    "too many files": (zipped({f"{n}.csv": PEOPLE for n in range(101)}), "the limit is 100"),
    "a zip in a zip": (zipped({"a.zip": zipped({"a.csv": PEOPLE})}), "another zip"),
    "another method": (zipped({"a.csv": PEOPLE}, zipfile.ZIP_BZIP2), "unusual method"),
    "cut short": (zipped({"a.csv": PEOPLE})[:-30], "damaged"),
}


@pytest.mark.parametrize(("content", "message"), REFUSED.values(), ids=REFUSED)
def test_a_refusal_names_its_cause(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)
