"""A MySQL or MariaDB database as a target."""
