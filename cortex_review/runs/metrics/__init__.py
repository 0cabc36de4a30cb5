"""The measures that each benchmark defines for a model's run."""
