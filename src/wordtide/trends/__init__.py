"""Daily counts of words, the test of whether one is surging, and the lanes that show them."""
