"""Where things are kept: quick ways into the database, and the files that every process shares."""
