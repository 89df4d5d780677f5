"""XML to arrays: the record reader, entities, the node table and selections from it."""
