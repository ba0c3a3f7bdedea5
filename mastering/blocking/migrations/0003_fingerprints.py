from typing import Any

from django.db import migrations, models


def note_changes(apps: Any, _: Any) -> None:
    """The upgrade finishes the fingerprints of the estimates that had today's verified matches."""
    labels = apps.get_model("pairs", "Label").objects
    for estimate in apps.get_model("blocking", "Estimate").objects.all():
        matches = labels.filter(
            project=estimate.project_id, in_force=True, trains=True, verdict="match"
        )
        has_newer = matches.filter(created_at__gt=estimate.created_at).exists()
        if not has_newer and matches.count() == estimate.figures["matches"]:
            estimate.inputs = {"unfinished": ""}
            estimate.save()


class Migration(migrations.Migration):
    dependencies = [
        ("blocking", "0002_refitting"),
        ("pairs", "0001_initial"),
    ]

    operations = [
        migrations.AddField("estimate", "inputs", models.JSONField(default=dict)),
        migrations.RunPython(note_changes),
    ]
