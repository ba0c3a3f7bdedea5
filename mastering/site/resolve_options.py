"""Holds the options that the command and `samewise.resolve` share, and names their files."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

from mastering.engine.core.errors import InputError, about, quoted
from mastering.engine.core.schema import Branches, DateOrder
from mastering.engine.learning.trained import TrainedModel
from mastering.engine.reading.archives import unpacked
from mastering.engine.reading.files import Origin, source_name
from mastering.engine.reading.options import ReadOptions
from mastering.site.resolve_notes import Naming


class MatchingOptions(NamedTuple):
    rules: Sequence[str]
    graded_rules: str
    groups: str
    exact_passes: Sequence[str]
    threshold: float | None
    branches: Branches | None


class GivenTable(NamedTuple):
    """Describes a related table.

    What is left empty comes from the settings file, or is found out.
    """

    origin: Origin
    column: str = ""
    source: str = ""


class Given(NamedTuple):
    """Holds the options of one call."""

    naming: Naming
    reading: ReadOptions
    duplicate_free: Sequence[str]
    date_order: DateOrder | None
    country: str
    config: Path | None
    matching: MatchingOptions
    model: Path | TrainedModel | None
    labels: Origin | None
    decisions: Path | None
    relationships: Origin | None
    past_merges: Origin | None
    seed: int | None
    related_tables: Mapping[str, GivenTable] = {}
    parties: Sequence[str] = ()

    @property
    def paths(self) -> list[Path]:
        rule_sets = (self.matching.graded_rules, self.matching.groups)
        origins = (*self, *(each.origin for each in self.related_tables.values()))
        return [*(x for x in origins if isinstance(x, Path)), *(Path(x) for x in rule_sets if x)]


class SourceFile(NamedTuple):
    path: Path
    name: str = ""
    """Without one, the source is named after the file."""

    @classmethod
    def of(cls, argument: Path) -> "SourceFile":
        """Reads FILE or NAME=FILE. A file that has = in its own name comes first."""
        name, _, path = str(argument).partition("=")
        is_named = path and is_source_name(name) and not {"/", "\\"} & {*name}
        return cls(Path(path), name) if is_named and not argument.exists() else cls(argument)


def is_source_name(name: object) -> bool:
    return isinstance(name, str) and name != "" and name.isprintable() and name == name.strip()


def by_source_name(files: Sequence[SourceFile]) -> dict[str, Path]:
    names = [name or source_name(path.name) for path, name in files]
    for name in names:
        if names.count(name) > 1:
            raise InputError(f"Two files would both be the source {quoted(name)}. Rename one.")
    return {name: file.path for name, file in zip(names, files, strict=True)}


@contextmanager
def source_files(files: Sequence[SourceFile]) -> Iterator[dict[str, Path]]:
    """Gives the files by their sources' names. Each file in a zip is a source of its own."""
    with ExitStack() as copies:
        plain: list[SourceFile] = []
        for path, name in files:
            with about(path):
                plain += (SourceFile(x, name) for x in copies.enter_context(unpacked(path)))
        yield by_source_name(plain)


def tables_named(arguments: Sequence[Sequence[str]]) -> dict[str, GivenTable]:
    """Takes the command's FILE, COLUMN and SOURCE of each related table."""
    if long := next((each for each in arguments if len(each) > len(GivenTable._fields)), None):
        raise InputError(
            f"--related-table takes a file, a column and a source, not {quoted(long[3])} too."
        )
    paths = by_source_name([SourceFile(Path(file)) for file, *_ in arguments])
    return {x: GivenTable(paths[x], *own[1:]) for x, own in zip(paths, arguments, strict=True)}
