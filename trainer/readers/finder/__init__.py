"""The finder: which ink on a page is the drawing, and which test it is."""
