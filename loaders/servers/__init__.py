"""What the targets on a database server share."""
