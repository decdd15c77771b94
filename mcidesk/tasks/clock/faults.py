"""What can be wrong with a clock, in Rouleau's families of error."""

from mcidesk.language import later
from mcidesk.tasks.reading import FaultKind, Weight

_Rows = dict[str, tuple[Weight, str, str]]
"""By code: the weight, the label, and the words where they differ from the label."""

_FAMILIES: dict[str, _Rows] = {
    "stimulus-bound": {
        "hands_at_ten": ("clear", later("Hands at 10 and 11"), later("Shows {shown}, not 11:10")),
        "time_written": (
            "clear",
            later("Time written as text"),
            later("The time is written as text"),
        ),
    },
    "conceptual": {
        "wrong_time": ("clear", later("Wrong time"), later("Shows {shown}, not 11:10")),
        "hands_swapped": (
            "clear",
            later("Hands' lengths swapped"),
            later("The long hand is at 11 and the short one at 2"),
        ),
        "hands_alike": ("note", later("Hands alike in length"), ""),
        "one_hand": ("clear", later("Only one hand"), ""),
        "no_hands": ("clear", later("No hands"), ""),
        "numerals_missing": (
            "clear",
            later("A numeral or two missing"),
            later("No numeral {values}"),
        ),
        "few_numerals": (
            "gross",
            later("Many numerals missing"),
            later("Only {count} of the 12 numerals"),
        ),
        "no_numerals": ("gross", later("No numerals"), ""),
        "quarters_only": ("slight", later("Only 12, 3, 6 and 9"), ""),
        "ticks_for_numerals": ("note", later("Ticks in place of numerals"), ""),
        "out_of_order": ("clear", later("Numerals out of order"), later("Out of order: {values}")),
        "jumbled": ("gross", later("Numerals jumbled"), later("The numerals are jumbled")),
        "words": ("slight", later("Words on the face"), ""),
        "disorganised": ("gross", later("Both numerals and time wrong"), ""),
        "not_a_clock": ("gross", later("Not recognisable as a clock"), ""),
    },
    "spatial": {
        "uneven": ("slight", later("Numerals unevenly spaced"), ""),
        "misplaced": (
            "clear",
            later("Numerals far from their places"),
            later("Far from its place: {values}"),
        ),
        "half_empty": (
            "gross",
            later("Much of the face empty"),
            later("{share} of the face has no numerals"),
        ),
        "anticlockwise": ("gross", later("Numerals run counter-clockwise"), ""),
        "off_the_rim": ("gross", later("Numerals not round the rim"), ""),
        "outside": ("slight", later("Numerals outside the face"), ""),
        "hands_apart": ("slight", later("Hands do not meet in the middle"), ""),
        "spokes": ("slight", later("Lines across the face"), ""),
        "no_face": ("slight", later("No face"), ""),
    },
    "perseveration": {
        "past_twelve": ("gross", later("Numerals past 12"), later("Numerals run to {last}")),
        "repeated": (
            "clear",
            later("Numerals repeated"),
            later("Written more than once: {values}"),
        ),
        "extra_hands": ("clear", later("Three hands"), ""),
        "many_hands": ("gross", later("Four or more hands"), later("{count} hands")),
    },
    "graphic": {
        "face_open": ("note", later("Face left open"), later("The face has a gap of {degrees}°")),
        "face_not_round": ("note", later("Face not round"), ""),
        "face_small": (
            "note",
            later("Very small face"),
            later("The face is only {across} mm across"),
        ),
    },
}

CLOCK_FAULTS = {
    f"clock_{code}": FaultKind(label=label, words=words or label, weight=weight, family=family)
    for family, rows in _FAMILIES.items()
    for code, (weight, label, words) in rows.items()
}
