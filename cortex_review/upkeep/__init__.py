"""Looking after an installation: setting it up, upgrading, backup, restore and the doctor."""
