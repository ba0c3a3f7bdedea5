"""Erases from a master list, the file that was matched to it, and the answers."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from msgspec.structs import replace

from mastering.engine.core.errors import InputError, quoted
from mastering.engine.core.progress import Progress
from mastering.engine.core.records import RecordRef, SourceTable
from mastering.engine.linking.reference import ReferenceList
from mastering.linking.models import ErasedListRow, LinkAnswer, LinkRun, MasterList
from mastering.projects.models import Project
from mastering.sources.queries import sources_of
from mastering.sources.queries.records import RecordValues, known_records
from mastering.upkeep.erasing.redacting import ERASED, Redactor
from mastering.upkeep.erasing.scope import Scope

ANSWERS = "answered rows"
"""An answer is erased by its number, under a source of this name."""


def list_sources(project: Project) -> list[str]:
    """Gives the names that an erasure takes beside those of the project's sources."""
    listed = MasterList.current(project)
    return [listed.name, ANSWERS] if listed else []


def list_values(project: Project, refs: Sequence[RecordRef]) -> dict[RecordRef, RecordValues]:
    """Finds those that are rows of the list, or answers. A source's record has the first claim."""
    listed = MasterList.current(project)
    if listed is None:
        return {}
    found, sources = {}, {*sources_of(project).values_list("name", flat=True)}
    for ref in refs:
        values = None
        if ref.source == listed.name and (row := listed.reference.rows_of([ref.id])[0]) >= 0:
            values = listed.reference.columns.slice(row, 1).to_pylist()[0]
        elif ref.source == ANSWERS and ANSWERS not in sources and ref.id.isdecimal():
            answer = LinkAnswer.objects.filter(project=project, pk=ref.id[:18]).first()
            values = answer and {name: ", ".join(texts) for name, texts in answer.shown}
        if values:
            found[ref] = RecordValues(*ref, {name: text or "" for name, text in values.items()})
    return found


def with_list_rows(project: Project, scope: Scope) -> Scope:
    """Sets the list's rows and the answers apart. A source of the list's name loses the id too."""
    found = list_values(project, scope.records)
    also = known_records(project, found)
    name = list_sources(project)[:1]
    return replace(
        scope,
        records=[ref for ref in scope.records if ref in also or ref not in found],
        list_ids=[ref.id for ref in found if ref.source in name],
        answers=[int(ref.id) for ref in found if ref.source not in name],
    )


def remove_from_list(project: Project, ids: list[str], progress: Progress) -> list[str]:
    """Makes the list again without these rows, and gives their values that no other row has."""
    listed = MasterList.current(project)
    if listed is None or not ids:
        return []
    old = listed.reference
    is_erased = np.isin(np.arange(len(old)), old.rows_of(ids))
    if is_erased.all():
        raise InputError(
            f"That would leave {quoted(listed.name)} with no rows. Delete the project instead."
        )
    others = SourceTable(old.ids.filter(~is_erased), old.columns.filter(~is_erased))
    reference = ReferenceList.of(others, old.schema, progress=progress)
    listed.pk, listed.row_count = None, len(reference)
    listed.save()
    listed.create_folder()
    reference.save(listed.folder)
    ErasedListRow.objects.bulk_create(
        ErasedListRow(project=project, digest=each) for each in ErasedListRow.digests(project, ids)
    )
    values = [*ids]
    for theirs, kept in zip(old.columns.filter(is_erased), others.values, strict=True):
        is_shared = pc.is_in(pc.utf8_lower(theirs), pc.utf8_lower(pa.array(kept.unique())))
        values += theirs.filter(pc.invert(is_shared)).drop_null().to_pylist()
    return values


def remove_from_answers(project: Project, scope: Scope, redact: Redactor) -> None:
    """Deletes the answers that are about the erased, and those kept only for taking back.

    An answer that names another row of the list is about someone else.
    """
    if not MasterList.objects.filter(project=project).exists():
        return  # There are no answers, and the lock would hold up the desk until the commit.
    project.lock()  # as an answer does, so that none comes between this and the commit
    answers = LinkAnswer.objects.filter(project=project)
    answers.filter(in_force=False).delete()
    for answer in answers:
        may_be_theirs = bool(scope.records) or answer.match_id is None
        if (
            answer.pk in scope.answers
            or answer.match_id in scope.list_ids
            or (may_be_theirs and any(redact.finds(x) for _, texts in answer.shown for x in texts))
        ):
            answer.delete()
        elif not {*answer.rejected}.isdisjoint(scope.list_ids):
            answer.rejected = [ERASED if x in scope.list_ids else x for x in answer.rejected]
            answer.save()


def forget_matched_file(project: Project) -> None:
    """Drops the matched file, since any row may be theirs.

    Its pairing of columns and its precision stay.
    """
    LinkRun.objects.filter(project=project).update(model_spec=None, counts=None, notes=[])
    for listed in MasterList.objects.filter(project=project):
        listed.notes = [note for note in listed.notes if '"' not in note]
        listed.save(update_fields=["notes"])
