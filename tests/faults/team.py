"""Stops work half way, at a chosen table, so that a process can be killed at a known moment."""

import psycopg


class Gate:
    """Holds up whatever comes to the tables that it has closed, until it is opened."""

    def __init__(self, database):
        self.url, self.connection = database.url, psycopg.connect(database.url)

    def close(self, table, to_readers=False):
        self.connection.execute(f"LOCK TABLE {table} IN {'ACCESS ' * to_readers}EXCLUSIVE MODE")

    def holds(self):
        return ask(self.url, "SELECT count(*) FROM pg_locks WHERE NOT granted AND locktype = 'relation'")

    def open(self):
        self.connection.close()


def ask(url, query):
    with psycopg.connect(url) as connection:
        found = connection.execute(query)
        return found.fetchone()[0] if found.description else None


def hurry_the_sweeper(url, status):
    """It would wait 25 seconds to be sure that nobody is working on these."""
    ask(url, f"UPDATE jobs_job SET heard_at = now() - interval '1 minute' WHERE status = '{status}'")
