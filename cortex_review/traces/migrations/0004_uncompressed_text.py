from typing import Any

from django.db import migrations


def keep_text_uncompressed(apps: Any, schema_editor: Any) -> None:
    """PostgreSQL would compress each new record, which slows every import and search."""
    if schema_editor.connection.vendor == "postgresql":
        schema_editor.execute("ALTER TABLE traces_record SET (toast_tuple_target = 8160)")


class Migration(migrations.Migration):
    dependencies = [("traces", "0003_figures_and_runs")]
    operations = [migrations.RunPython(keep_text_uncompressed, migrations.RunPython.noop)]
