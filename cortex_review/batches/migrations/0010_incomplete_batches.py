from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("batches", "0009_blind_comparison"),
    ]

    operations = [
        migrations.AddField(
            model_name="batch",
            name="complete",
            field=models.BooleanField(db_default=True, default=True),
        ),
    ]
