from typing import Any

from django.db import migrations, models

_TO_THE_VERSION_THEN = """
    UPDATE blocking_blockingversion AS saved SET schema_version_id = (
        SELECT id FROM sources_schemaversion AS version WHERE version.project_id = saved.project_id
        ORDER BY version.created_at > saved.created_at, id DESC LIMIT 1
    );
    SET CONSTRAINTS ALL IMMEDIATE"""


def _schema_version(null: bool = False) -> "models.ForeignKey[Any, Any]":
    return models.ForeignKey("sources.schemaversion", models.RESTRICT, related_name="+", null=null)


class Migration(migrations.Migration):
    dependencies = [("blocking", "0003_fingerprints"), ("sources", "0005_lasting_attributes")]

    operations = [
        migrations.AddField("blockingversion", "schema_version", _schema_version(null=True)),
        migrations.RunSQL(_TO_THE_VERSION_THEN),
        migrations.AlterField("blockingversion", "schema_version", _schema_version()),
    ]
