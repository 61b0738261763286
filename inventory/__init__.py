"""The catalogue of offers in Postgres, its importers and the sample."""
