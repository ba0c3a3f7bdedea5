from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("pairs", "0001_initial"),
        ("projects", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name="answer",
            name="copy_key",
            field=models.BigIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="label",
            name="copy_key",
            field=models.BigIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="question",
            name="copy_key",
            field=models.BigIntegerField(null=True),
        ),
        migrations.AddIndex(
            model_name="answer",
            index=models.Index(fields=["project", "copy_key"], name="answers_of_copies"),
        ),
        migrations.AddIndex(
            model_name="label",
            index=models.Index(fields=["project", "copy_key"], name="labels_of_copies"),
        ),
    ]
