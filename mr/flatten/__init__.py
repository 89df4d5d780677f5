"""Any record XML as related tables.

`detect_records` finds the record element. The mapper (`infer`) gives each element of a block its path (`paths`), notes
the `shape` of the `content` at each path with the `forms` of its values, and passes on the `block`. When the whole
shape is known, the reducer (`reduce`) adds the `documents`, designs a `schema` with its `names`, and cuts the `rows`
out of the blocks, prose with its `markup`. It reads a block as a `tree`, and a merge reads stored rows as one too.

With a `mapping` the tables are known from the start, and `apply_mapping` makes their rows in the mapper, with a
`conversion` for each type and a count of what is `unmapped`. A `starter_mapping` is written from a shape.
"""
