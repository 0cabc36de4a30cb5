from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("scans", "0002_figures_and_runs"),
        ("traces", "0004_uncompressed_text"),
    ]

    operations = [
        migrations.RemoveIndex(
            model_name="record",
            name="record_filter",
        ),
        migrations.AddIndex(
            model_name="record",
            index=models.Index(
                fields=["dataset", "superseded", "origin", "task_type", "scan"],
                include=("id",),
                name="record_filter",
            ),
        ),
    ]
