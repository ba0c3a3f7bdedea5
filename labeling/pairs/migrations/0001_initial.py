import django.core.validators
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
                ("comment", models.TextField(default="")),
                ("created_at", models.DateTimeField(auto_now_add=True)),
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
                (
                    "origin",
                    models.CharField(
                        choices=[
                            ("own answer", "Answer"),
                            ("review", "Review"),
                            ("import", "Import"),
                            ("cluster edit", "Edit"),
                        ],
                        max_length=20,
                    ),
                ),
                ("trains", models.BooleanField(default=True)),
                ("in_force", models.BooleanField(default=True)),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="projects.project",
                    ),
                ),
                (
                    "replaces",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="+",
                        to="pairs.label",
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
                ("comment", models.TextField(default="")),
                ("created_at", models.DateTimeField(auto_now_add=True)),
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
                ("ending", models.TextField(default="")),
                (
                    "asked_as",
                    models.CharField(
                        choices=[
                            ("learner", "Learner"),
                            ("second opinion", "Second Opinion"),
                            ("passed on", "Passed On"),
                            ("assigned", "Assigned"),
                            ("returned", "Returned"),
                            ("audit", "Audit"),
                            ("suspect", "Suspect"),
                        ],
                        default="",
                        max_length=20,
                    ),
                ),
                ("receipt", models.CharField(default="", max_length=40)),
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
            name="LabelImport",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("entries", models.JSONField()),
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
                (
                    "why",
                    models.CharField(
                        choices=[
                            ("learner", "Learner"),
                            ("second opinion", "Second Opinion"),
                            ("passed on", "Passed On"),
                            ("assigned", "Assigned"),
                            ("returned", "Returned"),
                            ("audit", "Audit"),
                            ("suspect", "Suspect"),
                        ],
                        default="learner",
                        max_length=20,
                    ),
                ),
                ("note", models.TextField(default="")),
                ("rank", models.IntegerField(default=-1)),
                ("leased_at", models.DateTimeField(null=True)),
                ("leased_until", models.DateTimeField(null=True)),
                (
                    "for_user",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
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
        migrations.CreateModel(
            name="Skip",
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
                ("comment", models.TextField(default="")),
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
            name="Team",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("guidelines", models.TextField(blank=True, default="", max_length=20000)),
                (
                    "overlap",
                    models.PositiveSmallIntegerField(
                        default=0, validators=[django.core.validators.MaxValueValidator(100)]
                    ),
                ),
                (
                    "opinions",
                    models.PositiveSmallIntegerField(
                        default=2,
                        validators=[
                            django.core.validators.MinValueValidator(2),
                            django.core.validators.MaxValueValidator(10),
                        ],
                    ),
                ),
                (
                    "project",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="projects.project",
                    ),
                ),
            ],
        ),
        migrations.AddIndex(
            model_name="label",
            index=models.Index(fields=["project", "left_id"], name="labels_of_record"),
        ),
        migrations.AddConstraint(
            model_name="label",
            constraint=models.UniqueConstraint(
                condition=models.Q(("in_force", True)),
                fields=("project", "left_source", "left_id", "right_source", "right_id"),
                name="one_label_in_force",
            ),
        ),
        migrations.AddIndex(
            model_name="answer",
            index=models.Index(fields=["project", "left_id"], name="answers_of_record"),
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
                fields=(
                    "project",
                    "left_source",
                    "left_id",
                    "right_source",
                    "right_id",
                    "for_user",
                ),
                name="asked_once",
                nulls_distinct=False,
            ),
        ),
        migrations.AddConstraint(
            model_name="skip",
            constraint=models.UniqueConstraint(
                fields=("project", "left_source", "left_id", "right_source", "right_id", "user"),
                name="skipped_once",
            ),
        ),
    ]
