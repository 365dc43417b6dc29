"""The checkpoints that both the settings and the Python API start from."""

SUMMARY_MODEL = "facebook/bart-large-cnn"
ENTAILMENT_MODEL = "cross-encoder/nli-MiniLM2-L6-H768"
SUMMARY_WORDS = range(15, 301)
