"""Training neural models, and the cards that describe them."""
