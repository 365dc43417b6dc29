"""Reading the stance of stored articles."""
