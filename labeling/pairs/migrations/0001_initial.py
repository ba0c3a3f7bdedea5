import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("projects", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Label",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("left_source", models.TextField()),
                ("left_id", models.TextField()),
                ("right_source", models.TextField()),
                ("right_id", models.TextField()),
                (
                    "verdict",
                    models.CharField(
                        choices=[
                            ("match", "match"),
                            ("distinct", "distinct"),
                            ("unsure", "unsure"),
                        ],
                        max_length=10,
                    ),
                ),
                ("in_force", models.BooleanField(default=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="projects.project",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Answer",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("left_source", models.TextField()),
                ("left_id", models.TextField()),
                ("right_source", models.TextField()),
                ("right_id", models.TextField()),
                (
                    "verdict",
                    models.CharField(
                        choices=[
                            ("match", "match"),
                            ("distinct", "distinct"),
                            ("unsure", "unsure"),
                        ],
                        max_length=10,
                    ),
                ),
                ("in_force", models.BooleanField(default=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="projects.project",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "settled_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="+",
                        to="pairs.label",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Question",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("left_source", models.TextField()),
                ("left_id", models.TextField()),
                ("right_source", models.TextField()),
                ("right_id", models.TextField()),
                ("rank", models.PositiveIntegerField()),
                ("leased_until", models.DateTimeField(null=True)),
                (
                    "leased_to",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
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
        ),
        migrations.AddConstraint(
            model_name="label",
            constraint=models.UniqueConstraint(
                condition=models.Q(("in_force", True)),
                fields=("project", "left_source", "left_id", "right_source", "right_id"),
                name="one_label_in_force",
            ),
        ),
        migrations.AddConstraint(
            model_name="answer",
            constraint=models.UniqueConstraint(
                condition=models.Q(("in_force", True)),
                fields=("project", "left_source", "left_id", "right_source", "right_id", "user"),
                name="one_answer_each",
            ),
        ),
        migrations.AddConstraint(
            model_name="question",
            constraint=models.UniqueConstraint(
                fields=("project", "left_source", "left_id", "right_source", "right_id"),
                name="asked_once",
            ),
        ),
    ]
