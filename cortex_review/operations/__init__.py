"""Running an installation: serving, upgrades, backups, the doctor, and renaming and deleting."""
