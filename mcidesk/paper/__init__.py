"""Pictures to strokes: decoding, cleaning and tracing, and reading any drawing file."""
