"""The published dictionary: what enters it, its versions, and its exports."""
