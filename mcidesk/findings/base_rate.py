"""The estimate where more, or fewer, are impaired than among those whom the model was fitted on."""

from mcidesk.scoring.results import Screening

_NEVER_LOW_FROM = 0.25


def at_base_rate(screening: Screening, rate: float) -> Screening:
    """The odds are scaled by Bayes' rule. The band tells of the drawings, so its cut-offs move with
    the estimate; but one chance in four is not low, however common impairment is.
    """
    factor = rate / (1 - rate) * (1 - screening.prevalence) / screening.prevalence

    def moved(chance: float) -> float:
        return chance * factor / (1 - chance + chance * factor)

    probability, (low_under, elevated_from) = (
        moved(screening.probability),
        map(moved, screening.thresholds),
    )
    low_under = min(low_under, max(_NEVER_LOW_FROM, screening.thresholds[0]))
    still_low = screening.band != "low" or probability < low_under
    return screening.model_copy(
        update={
            "probability": probability,
            "interval": screening.interval and tuple(map(moved, screening.interval)),
            "thresholds": (low_under, elevated_from),
            "band": screening.band if still_low else "indeterminate",
            "prevalence": rate,
        }
    )
