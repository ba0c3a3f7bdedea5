from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("entities", "0001_initial"),
    ]

    operations = [
        # The runs that are there already get 1, and later ones 2.
        migrations.AddField(
            model_name="clusterrun",
            name="cleaning",
            field=models.PositiveSmallIntegerField(default=1),
        ),
        migrations.AlterField(
            model_name="clusterrun",
            name="cleaning",
            field=models.PositiveSmallIntegerField(default=2),
        ),
        migrations.AddField(
            model_name="clusterrun",
            name="is_refitted",
            field=models.BooleanField(default=False),
        ),
        migrations.AlterField(
            model_name="clusterrun",
            name="format",
            field=models.PositiveSmallIntegerField(default=2),
        ),
        migrations.AlterField(
            model_name="publication",
            name="format",
            field=models.PositiveSmallIntegerField(default=2),
        ),
    ]
