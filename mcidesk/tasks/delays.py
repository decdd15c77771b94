"""When a recall counts as having been given on time."""

_TOLERANCE = 1 / 3
_SHORTEST_TOLERANCE_S = 180


def is_on_time(delay_s: float, planned_s: float) -> bool:
    return abs(delay_s - planned_s) <= max(_TOLERANCE * planned_s, _SHORTEST_TOLERANCE_S)
