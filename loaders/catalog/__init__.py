"""The metadata tables: what was loaded, and which tables are bibmill's."""
