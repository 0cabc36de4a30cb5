"""Holding a trace to a reader's findings: what agrees, what conflicts, and how to correct it."""
