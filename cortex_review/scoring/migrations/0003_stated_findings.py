import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("scoring", "0002_reply_details"),
        ("traces", "0006_scan_prefix"),
    ]

    operations = [
        migrations.CreateModel(
            name="StatedFindings",
            fields=[
                (
                    "record",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="stated",
                        serialize=False,
                        to="traces.record",
                    ),
                ),
                ("rules", models.CharField(max_length=16)),
                ("findings", models.TextField()),
            ],
        ),
        migrations.CreateModel(
            name="UnreadSentence",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("text", models.TextField()),
                (
                    "record",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="traces.record"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ExaminationSummary",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("examination", models.CharField(max_length=300)),
                ("rules", models.CharField(max_length=16)),
                ("traces", models.PositiveIntegerField()),
                ("last_record", models.PositiveBigIntegerField()),
                ("sentences", models.PositiveIntegerField()),
                ("not_understood", models.PositiveIntegerField()),
                ("present", models.JSONField()),
                ("disagreeing", models.JSONField()),
                (
                    "dataset",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="traces.dataset",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        fields=("dataset", "examination"), name="one_summary_an_examination"
                    )
                ],
            },
        ),
    ]
