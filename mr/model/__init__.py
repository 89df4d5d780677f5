"""What passes between the stages: tables, batches of rows, and their forms on disk."""
