"""One short list of topics, and the model that gives each article one. docs/topics.md gives its accuracy."""
