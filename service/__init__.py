"""The Python client, the worker, settings and the local stack."""
