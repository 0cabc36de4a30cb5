"""What the traces say is in the image: an examination's list of findings, and a dataset's totals."""
