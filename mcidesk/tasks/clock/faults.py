"""What can be wrong with a clock, in Rouleau's families of error."""

from mcidesk.tasks.reading import FaultKind, Weight

_Rows = dict[str, tuple[Weight, str, str]]
"""By code: the weight, the label, and the words where they differ from the label."""

_FAMILIES: dict[str, _Rows] = {
    "stimulus-bound": {
        "hands_at_ten": ("clear", "Hands at 10 and 11", "Shows {shown}, not 11:10"),
        "time_written": ("clear", "Time written as text", "The time is written as text"),
    },
    "conceptual": {
        "wrong_time": ("clear", "Wrong time", "Shows {shown}, not 11:10"),
        "hands_swapped": (
            "clear",
            "Hands' lengths swapped",
            "The long hand is at 11 and the short one at 2",
        ),
        "hands_alike": ("note", "Hands alike in length", ""),
        "one_hand": ("clear", "Only one hand", ""),
        "no_hands": ("clear", "No hands", ""),
        "numerals_missing": ("clear", "A numeral or two missing", "No numeral {values}"),
        "few_numerals": ("gross", "Many numerals missing", "Only {count} of the 12 numerals"),
        "no_numerals": ("gross", "No numerals", ""),
        "quarters_only": ("slight", "Only 12, 3, 6 and 9", ""),
        "ticks_for_numerals": ("note", "Ticks in place of numerals", ""),
        "out_of_order": ("clear", "Numerals out of order", "Out of order: {values}"),
        "jumbled": ("gross", "Numerals jumbled", "The numerals are jumbled"),
        "words": ("slight", "Words on the face", ""),
        "disorganised": ("gross", "Both numerals and time wrong", ""),
        "not_a_clock": ("gross", "Not recognisable as a clock", ""),
    },
    "spatial": {
        "uneven": ("slight", "Numerals unevenly spaced", ""),
        "misplaced": ("clear", "Numerals far from their places", "Far from its place: {values}"),
        "half_empty": ("gross", "Much of the face empty", "{share} of the face has no numerals"),
        "anticlockwise": ("gross", "Numerals run counter-clockwise", ""),
        "off_the_rim": ("gross", "Numerals not round the rim", ""),
        "outside": ("slight", "Numerals outside the face", ""),
        "hands_apart": ("slight", "Hands do not meet in the middle", ""),
        "spokes": ("slight", "Lines across the face", ""),
        "no_face": ("slight", "No face", ""),
    },
    "perseveration": {
        "past_twelve": ("gross", "Numerals past 12", "Numerals run to {last}"),
        "repeated": ("clear", "Numerals repeated", "Written more than once: {values}"),
        "extra_hands": ("clear", "Three hands", ""),
        "many_hands": ("gross", "Four or more hands", "{count} hands"),
    },
    "graphic": {
        "face_open": ("note", "Face left open", "The face has a gap of {degrees}°"),
        "face_not_round": ("note", "Face not round", ""),
        "face_small": ("note", "Very small face", "The face is only {across} mm across"),
    },
}

CLOCK_FAULTS = {
    f"clock_{code}": FaultKind(label=label, words=words or label, weight=weight, family=family)
    for family, rows in _FAMILIES.items()
    for code, (weight, label, words) in rows.items()
}
