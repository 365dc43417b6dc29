"""How the packaged weights are fitted and tested. It is used by scripts and benchmarks, and is not installed."""
