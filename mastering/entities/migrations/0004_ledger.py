"""The ledger's file is made by `mastering.upkeep.upgrading`, as a restore brings files later."""

from typing import Any

import django.contrib.postgres.fields
import django.db.models.deletion
from django.db import migrations, models

SERIES = models.CharField(
    choices=[("entity_id", "Entity"), ("group_id", "Group")], default="entity_id", max_length=10
)


def note_group_mintings(apps: Any, _: object) -> None:
    mintings = apps.get_model("entities", "Minting").objects
    last: dict[int, int] = {}
    for run in apps.get_model("entities", "ClusterRun").objects.order_by("pk"):
        if run.last_group > last.get(run.project_id, 0):
            last[run.project_id] = run.last_group
            minting = mintings.create(
                project_id=run.project_id,
                series="group_id",
                last=run.last_group,
                cause=f"run {run.number}",
            )
            mintings.filter(pk=minting.pk).update(created_at=run.created_at)


def note_what_each_publication_follows(apps: Any, _: object) -> None:
    """Only the audit log knows when one was rolled back."""
    entries = apps.get_model("projects", "AuditEntry").objects
    rollbacks = entries.filter(action="publication rolled back")
    withdrawn_at = dict(rollbacks.values_list("details__publication", "created_at"))
    publications = apps.get_model("entities", "Publication").objects
    for each in publications.all():
        gone = [pk for pk, at in withdrawn_at.items() if at < each.created_at]
        earlier = publications.filter(project=each.project_id, pk__lt=each.pk).exclude(pk__in=gone)
        each.follows = earlier.aggregate(last=models.Max("number", default=0))["last"]
        each.save(update_fields=["follows"])


class Migration(migrations.Migration):
    dependencies = [("entities", "0003_fingerprints"), ("projects", "0001_initial")]

    operations = [
        migrations.AddField("minting", "series", SERIES.clone()),
        migrations.AddField("entityevent", "series", SERIES.clone()),
        migrations.AddField("entityevent", "records", models.JSONField(null=True)),
        migrations.AlterField(
            "entityevent",
            "happening",
            models.CharField(
                choices=[
                    ("merged into", "Merged Into"),
                    ("split from", "Split From"),
                    ("lost records", "Lost Records"),
                    ("vanished", "Vanished"),
                    ("retired", "Retired"),
                    ("restored", "Restored"),
                ],
                max_length=20,
            ),
        ),
        migrations.AddField("publication", "follows", models.PositiveIntegerField(default=0)),
        migrations.CreateModel(
            "Ledger",
            [
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("format", models.PositiveSmallIntegerField(default=1)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "numbers",
                    django.contrib.postgres.fields.ArrayField(models.PositiveIntegerField()),
                ),
                (
                    "project",
                    models.ForeignKey(
                        "projects.project", django.db.models.deletion.CASCADE, related_name="+"
                    ),
                ),
            ],
            options={"abstract": False},
        ),
        # A table cannot be altered while checks of its keys are put off.
        migrations.RunSQL("SET CONSTRAINTS ALL IMMEDIATE"),
        migrations.RunPython(note_group_mintings),
        migrations.RunPython(note_what_each_publication_follows),
        migrations.RemoveField("clusterrun", "last_group"),
    ]
