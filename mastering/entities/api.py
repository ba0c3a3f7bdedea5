import msgspec
from django.http import Http404

from mastering.engine.settings import Outputs
from mastering.engine.survivorship.rules import Survivorship
from mastering.entities import outputs
from mastering.entities.inputs import EqualityRules, NewOverride
from mastering.entities.models import ClusterRun, Publication
from mastering.entities.queries import current_outputs, ledger, run_or_404
from mastering.entities.queries.changes import Comparison, Unpublished, runs_on_disk
from mastering.entities.queries.clusters import Clusters
from mastering.entities.queries.golden import golden_lines, preview_golden
from mastering.entities.queries.groups import group_id_of
from mastering.entities.queries.overrides import PlacedOverride, placed_overrides
from mastering.entities.queries.restored import restored_entity
from mastering.entities.queries.rules import read_rules, with_figures
from mastering.entities.services.overrides import set_override
from mastering.entities.services.publications import roll_back, start_publication
from mastering.entities.services.runs import start_cluster_run
from mastering.entities.services.settings import change_outputs
from mastering.entities.subjects import publishable, saved_rules, shown_overrides
from mastering.jobs.api import StartedJob, job_out
from mastering.projects.pages import or_404
from mastering.projects.routes import ManagerRoute, ProjectRoute, VerifierRoute
from mastering.projects.shapes import Created, Page
from mastering.projects.shapes.common import Record, Search


class ClusterRuns(VerifierRoute):
    def get(self) -> Page[outputs.ClusterRunOut]:
        return self.paged(ClusterRun.objects.filter(project=self.project).order_by("-pk"), _run)

    def post(self) -> StartedJob:
        return job_out(start_cluster_run(self.member))


class RunChanges(VerifierRoute):
    def get(self, number: int, earlier: int) -> outputs.RunChangesOut:
        runs = {run.number: run for run in runs_on_disk(self.project)}
        if not {number, earlier} <= runs.keys():
            raise Http404(f"Only the last {ClusterRun.kept_folders} runs can be compared.")
        comparison = Comparison(runs[earlier], runs[number])
        page = self.paged(comparison, outputs.ChangedClusterOut.of)
        return outputs.RunChangesOut.of(page, counts=comparison.counts)


class ModelDetail(VerifierRoute):
    def get(self) -> outputs.ModelOut:
        run = run_or_404(self.project)
        model = run.model_spec if run.is_upgraded else None
        return outputs.ModelOut(model=model, report=run.report_spec)


class Rules(ProjectRoute):
    subject = saved_rules

    def get(self) -> Outputs:
        return current_outputs(self.project)

    def put(self, body: Outputs) -> Outputs:
        return change_outputs(self.member, **msgspec.structs.asdict(body))


class RulePreviews(ProjectRoute):
    def post(self, body: EqualityRules) -> outputs.RulePreviewsOut:
        """Tells what these equality rules would group, without saving them."""
        previews = read_rules(self.project, tuple(body.rules))
        return outputs.RulePreviewsOut(rules=with_figures(self.project, previews))


class GoldenPreviews(ProjectRoute):
    def post(self, body: Survivorship, query: Search) -> dict[str, dict[str, str]]:
        """Gives a few golden records under these survivorship rules, without saving them."""
        previews = preview_golden(run_or_404(self.project), body, query.text)
        return {x: {y.attribute: y.value for y in lines} for x, lines in previews.items()}


class EntityDetail(ProjectRoute):
    subject = shown_overrides

    def get(self, entity_id: str) -> outputs.EntityOut:
        """Gives an entity. An old id answers with the entity that holds most of its records."""
        clusters = Clusters(run_or_404(self.project))
        history = [*map(outputs.EntityEventOut.of, ledger.history(self.project, entity_id))]
        if restored := restored_entity(clusters, entity_id):
            return outputs.EntityOut(**restored, history=history)
        with or_404():
            cluster = clusters.get_or_404(ledger.current_id(clusters, entity_id))
        lines = golden_lines(clusters, [cluster.entity_id])[cluster.entity_id]
        return outputs.EntityOut(
            entity_id=cluster.entity_id,
            group_id=group_id_of(clusters, cluster.entity_id),
            records=[*map(Record.of, lines[0].written)],
            golden={line.attribute: line.value for line in lines},
            lineage={
                line.attribute: outputs.LineageOut(
                    record=Record.of(line.donor) if line.donor else None,
                    rule=line.reason,
                    other_values=line.other_values,
                    warning=line.warning,
                )
                for line in lines
                if line.value or line.is_overridden
            },
            history=history,
        )


class Overrides(VerifierRoute):
    subject = shown_overrides

    def post(self, entity_id: str, body: NewOverride) -> Created[NewOverride]:
        set_override(
            self.member, entity_id, body.attribute, body.value, body.fingerprint, body.replacing
        )
        return body


class OverrideList(VerifierRoute):
    def get(self) -> Page[outputs.OverrideOut]:
        return self.paged(placed_overrides(Clusters(run_or_404(self.project))), _override)


class Publications(ProjectRoute):
    subject = publishable

    def get(self) -> Page[outputs.PublicationOut]:
        listed = Publication.objects.filter(project=self.project).order_by("-pk")
        return self.paged(listed.select_related("run"), _publication)

    def post(self) -> StartedJob:
        return job_out(start_publication(self.member, self.seen))


class PublicationPreview(ManagerRoute):
    subject = publishable

    def get(self) -> outputs.PublicationPreviewOut:
        """Tells what publishing the current clusters would change."""
        preview = Unpublished.of(run_or_404(self.project))
        return outputs.PublicationPreviewOut.of(
            preview, changes=preview.counts, warning=preview.warning or None
        )


class Rollback(ProjectRoute):
    def post(self, number: int) -> outputs.RollbackOut:
        current = roll_back(self.member, number)
        return outputs.RollbackOut(current=_publication(current) if current else None)


def _run(run: ClusterRun) -> outputs.ClusterRunOut:
    return outputs.ClusterRunOut.of(
        run, records=run.record_count, clusters=run.cluster_count, labels=run.label_count
    )


def _override(placed: PlacedOverride) -> outputs.OverrideOut:
    return outputs.OverrideOut.of(
        placed.override,
        entity_id=placed.cluster.entity_id,
        username=placed.override.user.username,
        flagged=placed.is_flagged,
        outranked=placed.is_outranked,
    )


def _publication(publication: Publication) -> outputs.PublicationOut:
    return outputs.PublicationOut.of(
        publication,
        run=publication.run.number,
        records=publication.record_count,
        entities=publication.entity_count,
        rolled_back=publication.is_rolled_back,
    )
