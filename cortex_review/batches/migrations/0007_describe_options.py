import django.core.validators
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("batches", "0006_frame_checks"),
    ]

    operations = [
        migrations.AlterField(
            model_name="batch",
            name="allow_missing_scans",
            field=models.BooleanField(
                default=False, help_text="Let readers judge a trace from its text when its scan is missing."
            ),
        ),
        migrations.AlterField(
            model_name="batch",
            name="due",
            field=models.DateField(help_text="The day by which it should have been read.", null=True),
        ),
        migrations.AlterField(
            model_name="batch",
            name="guidelines",
            field=models.TextField(blank=True, help_text="Instructions for its readers.", max_length=20000),
        ),
        migrations.AlterField(
            model_name="batch",
            name="read_once",
            field=models.BooleanField(
                default=True,
                help_text="Mark the sentences that a reader has already judged on the same scan.",
            ),
        ),
        migrations.AlterField(
            model_name="batch",
            name="release_after_days",
            field=models.PositiveSmallIntegerField(
                help_text="After a reader has been idle for this many days, others may claim their work.",
                null=True,
                validators=[
                    django.core.validators.MinValueValidator(1),
                    django.core.validators.MaxValueValidator(365),
                ],
            ),
        ),
        migrations.AlterField(
            model_name="batch",
            name="report",
            field=models.CharField(
                choices=[("hide", "Hide"), ("on_request", "On Request"), ("show", "Show")],
                default="hide",
                help_text="Whether readers see the original report.",
                max_length=16,
            ),
        ),
        migrations.AlterField(
            model_name="batch",
            name="self_adjudication",
            field=models.BooleanField(
                default=False, help_text="Let readers settle disputes on traces that they read themselves."
            ),
        ),
        migrations.AlterField(
            model_name="batch",
            name="show_flags",
            field=models.BooleanField(default=False, help_text="Show readers flags and automated scores."),
        ),
        migrations.AlterField(
            model_name="batch",
            name="step_by_step",
            field=models.BooleanField(default=False, help_text="Reveal a trace one stage at a time."),
        ),
    ]
