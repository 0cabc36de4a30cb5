"""Where a scan's organs lie, from its masks or its voxels, and which of them a text names."""
