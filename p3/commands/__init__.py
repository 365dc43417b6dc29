"""The commands, by kind: those that run a flow, read the warehouse, or work on texts."""
