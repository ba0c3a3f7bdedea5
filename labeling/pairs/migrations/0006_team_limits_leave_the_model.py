from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("pairs", "0005_answers_on_changed_records"),
    ]

    operations = [
        migrations.AlterField(
            model_name="team",
            name="guidelines",
            field=models.TextField(default=""),
        ),
        migrations.AlterField(
            model_name="team",
            name="opinions",
            field=models.PositiveSmallIntegerField(default=2),
        ),
        migrations.AlterField(
            model_name="team",
            name="overlap",
            field=models.PositiveSmallIntegerField(default=0),
        ),
    ]
