"""What all stages share: the settings, and the registries of models and methods."""
