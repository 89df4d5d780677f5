"""Any record XML as related tables.

`survey` finds the record element. The mapper (`census`) gives each element of a block its path (`outline`), notes the
`shape` of the `content` at each path, and passes on the `block`. When the whole shape is known, the reducer (`reduce`)
makes a `design` of tables with their `names`, and cuts the `rows` out of the blocks, prose with its `markup`.

With a `mapping` the tables are known from the start, and `picking` makes their rows in the mapper, with a `conversion`
for each type and a count of the `leftovers`. A `starter` mapping is written from a shape.
"""
