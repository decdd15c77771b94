"""The clock reader's outputs, and the parts that they show."""

PLACES = ("numeral", "tip", "root")
"""A heat map for each: the middle of a numeral, and the two ends of a hand."""
DETAILS = {"tens": 4, "units": 10, "script": 3, "size": 2, "to_root": 2}
"""The channels of `details`, in order. The last class of `tens` is 3 or more."""
TURNS = 12
"""Classes of how far clockwise the clock lies turned."""
