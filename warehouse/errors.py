"""The error that the warehouse raises for users to read."""


class WarehouseError(Exception):
    """The folder cannot be used as a warehouse. The message says why."""
