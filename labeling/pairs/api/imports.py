from django.shortcuts import get_object_or_404

from labeling.pairs.inputs import LabelFile, Replacing
from labeling.pairs.models import LabelImport
from labeling.pairs.queries.review import contradictions_through
from labeling.pairs.services import imports
from labeling.pairs.subjects import planned_import
from mastering.engine.core.decisions import Verdict
from mastering.projects.routes import VerifierRoute
from mastering.projects.shapes import Created, Output
from mastering.projects.shapes.common import PairOut, sides


class LabelConflictOut(PairOut):
    verdict: Verdict
    in_force: Verdict


class OtherSourceOut(Output):
    """Describes a source in the file whose name the project does not have."""

    name: str
    suggested: str | None
    same_as: str | None


class LabelImportOut(Output):
    """Tells what importing a file of labels would do."""

    id: int
    new: int
    known: int
    unknown: list[str]
    other_sources: list[OtherSourceOut]
    conflicts: list[LabelConflictOut]
    contradictions: int


class ImportedOut(Output):
    imported: int
    contradictions: int


class LabelImports(VerifierRoute):
    takes_version = True

    def post(self, body: LabelFile) -> Created[LabelImportOut]:
        """Previews a file of labels.

        A source of another name is used only if `sources` says which it is.
        """
        waiting = imports.start_import(self.member, body.file, body.sources)
        self.give_version(planned_import.read(self.project, waiting.pk).version)
        return import_out(waiting)


class LabelImportDetail(VerifierRoute):
    subject = planned_import

    def post(self, import_id: int, body: Replacing) -> ImportedOut:
        waiting = get_object_or_404(LabelImport, project=self.project, pk=import_id)
        return ImportedOut.of(imports.finish_import(self.member, waiting, replace=body.replace))

    def delete(self, import_id: int) -> None:
        get_object_or_404(LabelImport, project=self.project, pk=import_id).delete()


def import_out(waiting: LabelImport) -> LabelImportOut:
    plan = imports.plan_of(waiting)
    return LabelImportOut(
        id=waiting.pk,
        new=len(plan.new),
        known=plan.known,
        unknown=plan.unknown,
        other_sources=[*map(OtherSourceOut.of, imports.other_sources(waiting))],
        conflicts=[
            LabelConflictOut(**sides(label.pair), verdict=verdict, in_force=Verdict(label.verdict))
            for label, verdict in plan.conflicts
        ],
        contradictions=contradictions_through(waiting.project, plan.new),
    )
