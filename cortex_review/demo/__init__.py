"""The demo: phantom scans, invented traces and simulated readers."""
