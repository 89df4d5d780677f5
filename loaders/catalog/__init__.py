"""The load history: what was loaded, which inputs are due, and how a load changes the metadata tables."""
