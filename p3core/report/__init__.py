"""One self-contained HTML page: the events side by side, and charts of the figures."""
