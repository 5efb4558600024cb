"""An archive run through counting, scoring, publishing and trends on its own clock."""
