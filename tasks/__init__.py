"""The work of the pipeline's stages. Each function reads the warehouse, calls p3core and commits a batch."""
