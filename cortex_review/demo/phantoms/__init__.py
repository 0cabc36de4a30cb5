"""Synthetic chest CT for the demo. It is drawn from geometry, so no patient is involved."""
