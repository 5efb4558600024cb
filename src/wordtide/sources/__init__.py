"""Turns feeds, pages and files into documents."""
