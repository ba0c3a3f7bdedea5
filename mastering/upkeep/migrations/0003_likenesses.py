from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("upkeep", "0002_lacking_columns")]

    operations = [migrations.AddField("tombstone", "likeness", models.JSONField(null=True))]
