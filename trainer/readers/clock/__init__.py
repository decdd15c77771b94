"""The clock reader: composing clocks from real handwriting, and learning to read them."""
