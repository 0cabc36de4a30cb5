"""Sampling, agreement between readers, and confidence intervals, in plain Python."""
