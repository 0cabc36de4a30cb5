"""Registers the jobs that add masks and find a scan's regions."""

from cortex_review.anatomy.importer import add_masks as add_masks
from cortex_review.anatomy.preparation import prepare_regions as prepare_regions
