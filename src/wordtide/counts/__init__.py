"""Documents to batches of counts, batches to a window, and the window to a corpus."""
