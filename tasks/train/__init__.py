"""Training each kind of model, and promoting it if it beats the one in use."""
