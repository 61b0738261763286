"""The event ledger: the only source of truth about a trip."""
