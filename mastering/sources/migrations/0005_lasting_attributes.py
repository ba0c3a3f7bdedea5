import msgspec
from django.apps.registry import Apps
from django.contrib.postgres.fields import ArrayField
from django.db import migrations, models

from mastering.engine.core.schema import Schema
from mastering.engine.preparing.continuity import lasting_names, successors


def list_names(apps: Apps, _: object) -> None:
    """A name that stayed is the same attribute, since settings went by it. The rest is inferred."""
    last: dict[int, tuple[Schema, list[str]]] = {}
    for version in apps.get_model("sources", "SchemaVersion").objects.order_by("pk").iterator():
        before, names = last.get(version.project_id, (Schema(), []))
        after = msgspec.convert(version.spec, Schema)
        going_on = successors(before, after, {name: name for name in names})
        version.names = lasting_names(names, going_on, after)
        version.save(update_fields=["names"])
        last[version.project_id] = after, version.names


class Migration(migrations.Migration):
    dependencies = [("sources", "0004_fingerprints")]

    operations = [
        migrations.AddField(
            model_name="schemaversion",
            name="names",
            field=ArrayField(base_field=models.TextField(), default=list),
            preserve_default=False,
        ),
        migrations.RunPython(list_names),
    ]
