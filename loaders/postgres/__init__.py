"""A PostgreSQL database as a target."""
