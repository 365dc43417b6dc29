"""Commands that rebuild what comes with the package."""
