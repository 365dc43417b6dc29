"""What readers and other tools get: the report, briefs and exports."""
