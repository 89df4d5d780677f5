"""The course of a load, from the user's addresses to the summary."""
