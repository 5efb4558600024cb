"""Whether a word is new to the language, from ordinary Chinese and the text at hand."""
