"""Rule checks on the traces of one scan. They need no model, and never count as a verdict."""
