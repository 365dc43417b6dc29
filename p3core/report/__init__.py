"""One self-contained HTML page: the newest events side by side, and charts of the figures."""
