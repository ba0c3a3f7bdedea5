"""Notes which inputs have changed since each run. The upgrade then finishes the fingerprints."""

from typing import Any

import django.db.models.deletion
from django.db import migrations, models
from django.db.models import Count, Sum

_CHANGES_TO_RESULTS = (
    *("pairs verified", "labels withdrawn", "approvals changed", "clusters edited", "edit undone"),
    *("golden value set", "rules changed", "relationships added", "relationships cleared"),
)


def note_changes(apps: Any, _: Any) -> None:
    runs = apps.get_model("entities", "ClusterRun").objects
    for run in runs.order_by("project", "-pk").distinct("project"):
        run.inputs = {"unfinished": "", **dict.fromkeys(_changed_inputs(apps, run), "earlier")}
        run.save()
        for publication in apps.get_model("entities", "Publication").objects.filter(run=run):
            if not _has_happened(apps, publication, _CHANGES_TO_RESULTS):
                publication.inputs = {"unfinished": ""}
                publication.save()


def _changed_inputs(apps: Any, run: Any) -> list[str]:
    def rows(*model: str) -> Any:
        return apps.get_model(*model).objects.filter(project=run.project_id).order_by("pk")

    labels = rows("pairs", "Label").filter(in_force=True).exclude(verdict="unsure")
    pair_run = run.pair_run_id or run.side_inputs.get("there are newer pairs")
    blocked = rows("blocking", "PairRun").filter(pk=pair_run).first()
    blocking = rows("blocking", "BlockingVersion").last()
    outputs = rows("entities", "OutputsVersion").last()
    listing = outputs.spec["merge_list"] if outputs else {}
    related = rows("entities", "Relationship").filter(in_force=True)
    marks = related.aggregate(count=Count("pk"), total=Sum("pk", default=0))
    apart = "{} {count} {total}".format(listing.get("household"), **marks)
    changed = {
        "LABELS": labels.aggregate(all=Sum("pk", default=0))["all"] != run.label_sum,
        "APPROVALS": _has_happened(apps, run, ["approvals changed"]),
        "BLOCKING": (blocked and blocked.blocking_version.spec) != (blocking and blocking.spec)
        and run.matching_spec["method"] != "rules",
        "KEPT_APART": run.side_inputs.get("the records to keep apart have changed")
        != (apart if listing.get("keep_apart") else None),
    }
    return [name for name in changed if changed[name]]


def _has_happened(apps: Any, since: Any, actions: Any) -> bool:
    entries = apps.get_model("projects", "AuditEntry").objects.filter(project=since.project_id)
    return bool(entries.filter(action__in=actions, created_at__gt=since.created_at).exists())


class Migration(migrations.Migration):
    dependencies = [
        ("blocking", "0003_fingerprints"),
        ("entities", "0002_refitting"),
    ]

    operations = [
        migrations.AddField("clusterrun", "grouping", models.TextField(default="0")),
        migrations.AddField("clusterrun", "inputs", models.JSONField(default=dict)),
        migrations.AddField("publication", "inputs", models.JSONField(default=dict)),
        migrations.AlterField(
            "clusterrun",
            "pair_run",
            models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.RESTRICT,
                related_name="cluster_runs",
                to="blocking.pairrun",
            ),
        ),
        migrations.RunPython(note_changes),
        # Postgres alters no table that has checks of foreign keys waiting.
        migrations.RunSQL("SET CONSTRAINTS ALL IMMEDIATE"),
        migrations.RemoveField("clusterrun", "label_sum"),
        migrations.RemoveField("clusterrun", "side_inputs"),
        migrations.RemoveField("publication", "made_from"),
    ]
