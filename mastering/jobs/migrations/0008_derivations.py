from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("jobs", "0007_sealed_addresses"),
    ]

    operations = [
        migrations.AlterField(
            model_name="job",
            name="kind",
            field=models.CharField(
                choices=[
                    ("query", "Fetch"),
                    ("import", "Import"),
                    ("related import", "Attach the table"),
                    ("cleaning", "Clean values"),
                    ("suggestion", "Suggest a blocking model"),
                    ("estimate", "Estimate pairs"),
                    ("pair run", "Generate pairs"),
                    ("cluster run", "Make the groups"),
                    ("resolution", "Find duplicates"),
                    ("publication", "Publish"),
                    ("table export", "Write the table"),
                    ("refresh", "Refresh"),
                    ("erasure", "Erase"),
                    ("match file", "Match the file"),
                    ("list import", "Read the list"),
                    ("link", "Match"),
                    ("merge list", "Make the merge list"),
                    ("derivation", "Work out a page or a file"),
                ],
                max_length=30,
            ),
        ),
    ]
