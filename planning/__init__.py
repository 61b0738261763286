"""Reading requests, and the planning roles."""
