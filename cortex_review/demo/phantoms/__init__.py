"""Synthetic chest CT for the demo: drawn from geometry, so no patient is involved."""

from .files import write_phantoms

__all__ = ["write_phantoms"]
