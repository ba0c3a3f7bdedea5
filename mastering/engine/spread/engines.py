"""Chooses the workers for data in parts, and clears up after them."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from mastering.engine.spread.on_disk import Disk
from mastering.engine.spread.on_spark import PART_MEMORY, Spark
from mastering.engine.spread.parts import Workers
from mastering.engine.spread.spark_context import spark_context


@contextmanager
def on_disk(memory: int, within: Path) -> Iterator[Workers]:
    with _scratch(within) as folder:
        yield Disk(folder, memory)


@contextmanager
def on_spark(
    master: str, within: Path, log: Path | None = None, part_memory: int | None = None
) -> Iterator[Workers]:
    """The executors must be able to read what is put `within`, under the same path."""
    with (
        _scratch(within) as folder,
        spark_context(master, folder, log or folder / "spark.log") as context,
    ):
        yield Spark(context, folder, part_memory or PART_MEMORY)


@contextmanager
def _scratch(within: Path) -> Iterator[Path]:
    within.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix="parts-", dir=within, ignore_cleanup_errors=True) as folder:
        yield Path(folder).resolve()
