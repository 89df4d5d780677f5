"""The files that databases and reference managers export."""
