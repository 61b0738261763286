"""Checks a ledger, or an export of it, without trusting the database's routines."""
