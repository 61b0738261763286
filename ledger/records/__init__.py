"""The ways to read the ledger: a trip's history and past, the feed, spending and a rebuild."""
