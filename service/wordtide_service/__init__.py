"""The command line, the supervisor, the HTTP API and the dashboard."""
