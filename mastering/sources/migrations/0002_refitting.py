from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("sources", "0001_initial"),
    ]

    operations = [
        # The runs that are there already get 1, and later ones 2.
        migrations.AddField(
            model_name="preparedrun",
            name="cleaning",
            field=models.PositiveSmallIntegerField(default=1),
        ),
        migrations.AlterField(
            model_name="preparedrun",
            name="cleaning",
            field=models.PositiveSmallIntegerField(default=2),
        ),
    ]
