"""A brief: one page on how the sides covered a subject, with its charts and tables as files."""
