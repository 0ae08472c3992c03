"""The Search page: what it shows of an outcome, and how its entry form becomes a query."""
