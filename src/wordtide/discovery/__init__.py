"""Candidates, their evidence and their ranking: pure functions of a corpus."""
