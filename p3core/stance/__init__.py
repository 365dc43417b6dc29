"""Models that read a text's stance: three probabilities, in the order of SIDES."""
