"""The models that Chen et al. (2018) tried. They learn from scratch, on words, and no gate checks what they write."""
