"""Statistics about a batch: its progress, what its readers found, and the estimate for the dataset."""
