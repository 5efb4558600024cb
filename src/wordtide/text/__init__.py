"""From characters to units: folding, noise, the base dictionary and its cut."""
