"""The HTTP API. Each module holds one router."""
