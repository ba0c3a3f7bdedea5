"""The `--out` folder holds the results of one run, whole, and never costs the user a file."""

import errno
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from fnmatch import fnmatchcase
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO

import pyarrow as pa

from mastering.engine.core.errors import InputError
from mastering.engine.core.writing import Rows, csv_pieces, write_sheets

EARLIER = "earlier"
WITH_IDS, UNKNOWN_IDS, LOAD_BACK = "{}-with-ids.csv", "{}-unknown-ids.csv", "load-back/{}"
"""These files are named after the inputs."""
_RESULTS = (
    "golden.csv",
    "warnings.csv",
    "lineage.csv",
    "mailing-list.csv",
    "review.csv",
    "set-aside.csv",
    "prepared.csv",
    "ignored-values.csv",
    "graded-pairs.csv",
    "merge-list.csv",
    "suppressed.csv",
    "match-patterns.csv",
    "evidence.csv",
    "results.xlsx",
    "report.html",
    *(each.format("*") for each in (WITH_IDS, UNKNOWN_IDS, LOAD_BACK)),
    "questions.csv",
    "links.xlsx",
    "links.csv",  # last, as is the next, since programs wait for them
    "clusters.csv",
)


class Drafts:
    """Holds a run's results until it has succeeded."""

    def __init__(self, out: Path, folder: Path) -> None:
        self.out, self._folder = out, folder

    def write(self, name: str, rows: Rows) -> None:
        self.write_bytes(name, csv_pieces(rows))

    def write_bytes(self, name: str, pieces: Iterable[bytes]) -> None:
        with self.opened(name) as file:
            file.writelines(pieces)

    @contextmanager
    def opened(self, name: str) -> Iterator[IO[bytes]]:
        assert any(fnmatchcase(name, each) for each in _RESULTS)
        with naming_a_full_disk(self.out):
            (self._folder / name).parent.mkdir(exist_ok=True)
            with (self._folder / name).open("wb") as file:
                yield file

    def write_tables(self, name: str, tables: Iterator[pa.Table]) -> int:
        """Writes one after another, under the first one's header, and counts their rows."""
        first, sizes = next(tables), []

        def batches() -> Iterator[Sequence[pa.Array]]:
            for table in chain([first], tables):
                sizes.append(len(table))
                yield from Rows.of_table(table).batches

        self.write(name, Rows(first.column_names, batches()))
        return sum(sizes)

    def write_workbook(self, name: str, sheets: Mapping[str, pa.Table]) -> None:
        """Leaves no file if the tables do not fit a workbook."""
        assert name in _RESULTS
        draft = self._folder / f"{name}.part"
        with naming_a_full_disk(self.out), draft.open("wb") as file:
            write_sheets({title: Rows.of_table(each) for title, each in sheets.items()}, file)
        draft.replace(self._folder / name)

    def deliver(self) -> list[str]:
        """Gives the names of an earlier run's results that this one has nothing to replace with.

        They would pass for this run's. They are moved, since a person may have worked in them.
        """
        written = _results_in(self._folder)
        left_over = [name for name in _results_in(self.out) if name not in written]
        _move(left_over, self.out, self.out / EARLIER)
        _move(written, self._folder, self.out)
        return left_over


def _results_in(folder: Path) -> list[str]:
    paths = (path for pattern in _RESULTS for path in sorted(folder.glob(pattern)))
    return [path.relative_to(folder).as_posix() for path in paths if path.is_file()]


def _move(names: Iterable[str], origin: Path, destination: Path) -> None:
    for name in names:
        (destination / name).parent.mkdir(parents=True, exist_ok=True)
        (origin / name).replace(destination / name)


@contextmanager
def drafts_in(out: Path) -> Iterator[Drafts]:
    """Opens the drafts. A run that fails leaves no folder behind where there was none."""
    made = [folder for folder in (out, *out.parents) if not folder.exists()]
    out.mkdir(parents=True, exist_ok=True)
    try:
        with TemporaryDirectory(prefix="drafts-", dir=out) as drafts:
            yield Drafts(out, Path(drafts))
    finally:
        with suppress(OSError):
            for folder in made:
                folder.rmdir()


def refuse_overwriting(out: Path, inputs: Iterable[Path]) -> None:
    places = [folder / name for folder in (out, out / EARLIER) for name in _results_in(folder)]
    for path in inputs:
        if path.exists() and any(each.samefile(path) for each in places):
            raise InputError(
                f"{path} is an input, and a result would take its place. "
                "Choose another --out, or give the file another name."
            )


def check_model_file(path: Path, out: Path, inputs: Iterable[Path]) -> None:
    """Refuses a place for `--save-model` now, rather than after all the work."""
    if path.resolve() in {each.resolve() for each in (*inputs, *(out / x for x in _RESULTS))}:
        raise InputError(f"{path} is an input or a result. Choose another --save-model.")
    if path.is_dir() or not path.parent.is_dir():
        raise InputError(f"--save-model needs a file in a folder that exists, and {path} is not.")


@contextmanager
def naming_a_full_disk(folder: Path, advice: str = "choose another --out") -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT):
            raise
        raise InputError(f"The disk of {folder} is full. Make room, or {advice}.") from error
