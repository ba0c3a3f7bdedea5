import django.contrib.postgres.fields
import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("clusters", "0002_pages_of_edits"),
        ("projects", "0003_identities"),
    ]

    operations = [
        migrations.AlterField(
            model_name="approval",
            name="mode",
            field=models.CharField(
                choices=[
                    ("lock", "Keep this group as approved"),
                    ("suggest", "Keep it, but ask me again if doubt arises"),
                    ("movable", "Learn from it, but allow later changes"),
                ],
                max_length=10,
            ),
        ),
        migrations.CreateModel(
            name="ChangedCluster",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("entity_id", models.TextField()),
                (
                    "change",
                    models.CharField(
                        choices=[
                            ("merged", "merged"),
                            ("split", "split"),
                            ("moved", "moved"),
                            ("new", "new"),
                            ("unchanged", "unchanged"),
                        ],
                        max_length=10,
                    ),
                ),
                ("new_records", models.PositiveIntegerField()),
                (
                    "came_from",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.TextField(), size=None
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="projects.project",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("project", "entity_id"), name="in_inbox_once")
                ],
            },
        ),
    ]
