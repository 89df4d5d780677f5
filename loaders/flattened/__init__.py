"""Storing the tables of flattened and mapped XML."""
