from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from hashlib import sha256
from pathlib import Path

import msgspec
from django.contrib.auth.models import User
from django.db import models

from mastering.engine.linking.answers import Answer
from mastering.engine.linking.links import Question
from mastering.engine.linking.model import LinkModel
from mastering.engine.linking.reference import ReferenceList
from mastering.projects.models import Project
from mastering.projects.runs import Run


class MasterList(Run):
    """Stores one upload of the list. Its folder holds the rows, cleaned and indexed."""

    folder_name = "lists"
    kept_folders = 1

    name = models.TextField()
    id_column = models.TextField()
    """It is empty if no column tells the rows apart."""
    row_count = models.PositiveIntegerField()
    notes = models.JSONField(default=list)

    @property
    def reference(self) -> ReferenceList:
        return _opened(self.folder)


@lru_cache(8)
def _opened(folder: Path) -> ReferenceList:
    return ReferenceList.open(folder)


class ErasedListRow(models.Model):
    """Keeps an erased row out of later uploads of the list, by a salted digest of its id."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    digest = models.CharField(max_length=64)

    @staticmethod
    def digests(project: Project, ids: Iterable[str]) -> Iterator[str]:
        salt = project.created_at.isoformat()
        return (sha256(f"{salt}{each}".encode()).hexdigest() for each in ids)


class LinkRun(Run):
    """Stores one matching of a file.

    Its folder holds the file's rows, the links and the questions.
    """

    folder_name = "links"
    kept_folders = 1

    master_list = models.ForeignKey(MasterList, models.CASCADE, related_name="+")
    file_name = models.TextField()
    notes = models.JSONField(default=list)
    precision = models.FloatField()
    said = models.JSONField(default=dict)
    """These are a person's pairings of columns, which hold for later files with the headers."""
    columns = models.JSONField(default=list)
    answers_mark = models.TextField()
    """It tells which answers the run knew."""
    counts = models.JSONField(null=True)
    model_spec = models.JSONField(null=True)
    """This and the counts are null until a column is paired."""
    lost_answers = models.PositiveIntegerField(default=0)

    @property
    def rows_file(self) -> Path:
        return self.folder / "rows.parquet"

    @property
    def links_file(self) -> Path:
        return self.folder / "links.parquet"

    @property
    def questions_file(self) -> Path:
        return self.folder / "questions.json"

    @cached_property
    def model(self) -> LinkModel | None:
        return msgspec.convert(self.model_spec, LinkModel) if self.model_spec else None

    @cached_property
    def questions(self) -> list[Question]:
        if not self.model_spec:
            return []
        return msgspec.json.decode(self.questions_file.read_bytes(), type=list[Question])


class LinkAnswer(models.Model):
    """Stores a person's word on every row with these values, in any file."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    user = models.ForeignKey(User, models.PROTECT, related_name="+")
    values = models.JSONField()
    key = models.CharField(max_length=32)
    """It is a digest of all the values."""
    first_key = models.CharField(max_length=32, db_index=True)
    """It is a digest of one of the values, by which a row finds the answers that may apply."""
    match_id = models.TextField(null=True)  # noqa: DJ001 - null is "None of these"
    rejected = models.JSONField(default=list)
    in_force = models.BooleanField(default=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["project", "key"], condition=models.Q(in_force=True), name="one_link_answer"
            )
        ]

    @property
    def shown(self) -> list[tuple[str, list[str]]]:
        """Gives the values as a list, since a template would take a column `items` for a method."""
        return [*self.values.items()]

    @property
    def answer(self) -> Answer:
        values = {name: tuple(texts) for name, texts in self.values.items()}
        return Answer(values, self.match_id, tuple(self.rejected))
