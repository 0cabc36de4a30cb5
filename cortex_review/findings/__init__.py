"""An examination's list of findings, readers' answers to it, and how the traces stand against those."""
