from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("blocking", "0001_initial"),
    ]

    operations = [
        # The runs that are there already get 1, and later ones 2.
        migrations.AddField(
            model_name="pairrun",
            name="cleaning",
            field=models.PositiveSmallIntegerField(default=1),
        ),
        migrations.AlterField(
            model_name="pairrun",
            name="cleaning",
            field=models.PositiveSmallIntegerField(default=2),
        ),
        migrations.AlterField(
            model_name="pairrun",
            name="format",
            field=models.PositiveSmallIntegerField(default=2),
        ),
    ]
