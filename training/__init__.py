"""Rebuilds the ranker's model from the streams and the labels: `python -m training`."""
