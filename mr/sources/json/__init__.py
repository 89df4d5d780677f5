"""The JSON of OpenAlex, Crossref, Semantic Scholar and arXiv: dumps and API replies, mapped a column at a time."""
