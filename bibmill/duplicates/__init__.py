"""The review of what matching found: lists of duplicates and doubtful pairs, and the user's decisions."""
