"""Defines a run: an immutable row, and a folder of what it derived.

A project's newest run is current.
"""

import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any, ClassVar, Self

from django.db import models, transaction

from mastering.projects.models import Project
from mastering.projects.sql import query


class Run(models.Model):
    folder_name: ClassVar[str]
    # The one before the current stays too, for downloads and pages that are still reading it.
    kept_folders: ClassVar[int] = 2

    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    format = models.PositiveSmallIntegerField(default=1)
    """This is the version of the folder's layout."""
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        abstract = True

    @classmethod
    def current(cls, project: Project) -> Self | None:
        """Gives the newest run, unless its folder was pruned before later runs were discarded."""
        run = cls._default_manager.filter(project=project).order_by("pk").last()
        return run if run and run.folder.exists() else None

    @classmethod
    def newest_format(cls) -> int:
        return cls().format

    @property
    def is_upgraded(self) -> bool:
        """Tells whether it has this release's format, as it does unless its upgrade failed."""
        return self.format == self.newest_format()

    @property
    def folder(self) -> Path:
        return Project(pk=self.project_id).folder / self.folder_name / str(self.pk)

    def create_folder(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)
        self.folder.mkdir(parents=True)
        transaction.on_commit(self._prune, robust=True)

    def discard(self) -> None:
        folder = self.folder
        self.delete()
        transaction.on_commit(lambda: shutil.rmtree(folder, ignore_errors=True), robust=True)

    def _prune(self) -> None:
        """Removes older runs' folders, and those of jobs that never finished."""
        runs = type(self)._default_manager.filter(project=self.project_id).order_by("-pk")
        kept = set(runs.values_list("pk", flat=True)[: self.kept_folders]) | self._in_use()
        for folder in self.folder.parent.glob("[0-9]*"):
            if int(folder.name) < self.pk and int(folder.name) not in kept:
                shutil.rmtree(folder, ignore_errors=True)

    def _in_use(self) -> set[int]:
        """Gives the older runs whose folders a later stage still needs."""
        return set()

    def query(self, file_name: str, sql: str, parameters: Sequence[object] = ()) -> list[Any]:
        """Runs SQL in which `file` is one of the folder's Parquet files."""
        return query(sql, parameters, file=self.folder / file_name)
