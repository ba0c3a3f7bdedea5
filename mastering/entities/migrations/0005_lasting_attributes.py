from typing import Any

from django.db import migrations, models

_TO_THE_VERSION_THEN = """
    UPDATE entities_outputsversion AS saved SET schema_version_id = (
        SELECT id FROM sources_schemaversion AS version WHERE version.project_id = saved.project_id
        ORDER BY version.created_at > saved.created_at, id DESC LIMIT 1
    );
    SET CONSTRAINTS ALL IMMEDIATE"""

# An override was set under a name of its run, which may have been older than the schema.
_TO_THE_ATTRIBUTE_THEN = """
    UPDATE entities_override AS saved SET attribute_number = (
        SELECT array_position(names, saved.attribute) - 1 FROM sources_schemaversion AS version
        WHERE version.project_id = saved.project_id AND saved.attribute = ANY(names)
        ORDER BY version.created_at > saved.created_at, id DESC LIMIT 1
    )"""


def _schema_version(null: bool = False) -> "models.ForeignKey[Any, Any]":
    return models.ForeignKey("sources.schemaversion", models.RESTRICT, related_name="+", null=null)


class Migration(migrations.Migration):
    dependencies = [("entities", "0004_ledger"), ("sources", "0005_lasting_attributes")]

    operations = [
        migrations.AddField("outputsversion", "schema_version", _schema_version(null=True)),
        migrations.RunSQL(_TO_THE_VERSION_THEN),
        migrations.AlterField("outputsversion", "schema_version", _schema_version()),
        migrations.AddField("override", "attribute_number", models.PositiveIntegerField(null=True)),
        migrations.RunSQL(_TO_THE_ATTRIBUTE_THEN),
        migrations.AlterField("override", "attribute_number", models.PositiveIntegerField()),
        migrations.RemoveField("override", "attribute"),
        migrations.AddField("override", "entity_id", models.TextField(default="")),
        migrations.AddField("override", "ids_adopted_from", models.TextField(default="")),
    ]
