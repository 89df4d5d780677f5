"""How each kind of source is split and mapped to batches, behind the one interface in `base`."""
