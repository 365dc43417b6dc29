"""Running pretrained models: checkpoints, runtimes, and choosing among the candidates that they write."""
