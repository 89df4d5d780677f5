"""Questions to a database: searches, authors and rankings, and the filters and output formats that they share."""
