"""Tours and attractions, from any supplier that speaks OCTO."""
