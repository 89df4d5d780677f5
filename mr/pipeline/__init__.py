"""The stages of a load: discover inputs, detect their format, map, and reduce."""
