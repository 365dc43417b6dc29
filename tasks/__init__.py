"""Steps of the pipeline: each reads the warehouse, calls p3core and commits a batch."""
