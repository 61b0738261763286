"""Temporal activities that join planning, inventory and the ledger."""
