from typing import Any

from django.db import migrations, models
from django.db.models.functions import JSONObject


def note_rows(apps: Any, _: Any) -> None:
    """Only a project's newest version is known to have the rows that are there now."""
    versions = apps.get_model("sources", "SchemaVersion").objects
    versions.update(rows=JSONObject(earlier="pk"))
    for newest in versions.order_by("project", "-pk").distinct("project"):
        sources = apps.get_model("sources", "Source").objects.filter(project=newest.project_id)
        newest.rows = {str(each.pk): 0 for each in sources}
        newest.save()


class Migration(migrations.Migration):
    dependencies = [
        ("sources", "0003_other_names"),
    ]

    operations = [
        migrations.AddField("source", "drift", models.BigIntegerField(default=0)),
        migrations.AddField("schemaversion", "rows", models.JSONField(default=dict)),
        migrations.RunPython(note_rows),
    ]
