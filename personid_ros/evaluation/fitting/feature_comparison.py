"""Compares combinations of confidence features by ROC, as the fusion paper's Figure 3 does."""

from sklearn.metrics import auc

from personid_ros.evaluation.fitting.layers import Fitter
from personid_ros.evaluation.fitting.regression import Row, fit_confidence
from personid_ros.evaluation.metrics import calibration_error
from personid_ros.evaluation.roc import roc
from personid_ros.offline.report import Chart, Table
from personid_ros.scoring.logit import log_odds, logistic

_SHAPES = ("Ent", "Diff0", "Diff1", "Diff2", "Diff0 Ent")
_SEQUENCES = ("Diff0", "Diff0 Ent", "Agre Stab", "Agre Stab Diff0 Ent")
# By layer: the set to fit on, and the paper's combinations. The next set scores them.
_COMPARED = {
    "face/single": (2, (*_SHAPES, "Image Dist", "Diff0 Ent Image Dist")),
    "voice/turn": (2, _SHAPES),
    "face/sequence": (3, _SEQUENCES),
    "voice/sequence": (3, _SEQUENCES),
}
_HEADER = ("Layer", "Features", "Area under ROC", "TP rate", "FP rate", "Calibration error")


def compare(fitter: Fitter, title: str) -> tuple[Table, list[Chart]]:
    """Fit each combination on one set, and score it on the next."""
    rows, charts = [], []
    for layer, (number, combinations) in _COMPARED.items():
        curves = {}
        for method, names in (("paper", combinations), ("default", ("Odds",))):
            fitting, scoring = (
                fitter.rows(n, [layer], method)[layer] for n in (number, number + 1)
            )
            for name in names:
                guesses = _guesses(fit_confidence(fitting, name.split()), scoring)
                curves[name] = roc(guesses)
                rates = [_accepted(guesses, right=right) for right in (True, False)]
                figures = auc(*curves[name]), *rates, calibration_error(guesses)
                rows.append((layer, name, *(f"{figure:.3f}" for figure in figures)))
        charts.append(
            Chart(f"{title}: {layer}", "False positive rate", "True positive rate", curves)
        )
    note = (
        "Rates are at a confidence of 0.5. Odds is the default's; both sets show the same people."
    )
    return Table(f"{title}: confidence features", _HEADER, rows, note), charts


def _guesses(coefficients: dict[str, float], rows: list[Row]) -> list[tuple[float, bool]]:
    return [(logistic(log_odds(coefficients, features)), right) for features, right in rows]


def _accepted(guesses: list[tuple[float, bool]], *, right: bool) -> float:
    own = [confidence for confidence, verdict in guesses if verdict == right]
    return sum(confidence >= 0.5 for confidence in own) / max(len(own), 1)
