"""Runs a whole staged evaluation: every condition and method, with or without refitting."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import cast

from personid_ros.core.parameter import Options
from personid_ros.core.progress import Progress, quietly
from personid_ros.evaluation import staged
from personid_ros.evaluation.dataset import Dataset
from personid_ros.evaluation.feature_cache import FeatureCache
from personid_ros.evaluation.fitting.layers import Fitter, with_method
from personid_ros.evaluation.fitting.training_sets import REPEATS, TrainingSets
from personid_ros.evaluation.outcomes import Results
from personid_ros.evaluation.simulation.conditions import CONDITIONS
from personid_ros.fusion.options import MultimodalOptions
from personid_ros.graph.wiring import MULTIMODAL_FUSION, USER_MODEL
from personid_ros.scoring.calibration import Calibration, load_calibration


@dataclass(frozen=True)
class Plan:
    """What to stage. `visits` is for each condition; `rivals` are methods to run as well."""

    conditions: Sequence[str] = tuple(CONDITIONS)
    visits: int = 64
    store_sizes: Sequence[int] = staged.STORE_SIZES
    rivals: Sequence[str] = ()
    cross_validate: bool = False
    fitting_takes: int = REPEATS


def evaluate(
    plan: Plan,
    cache: FeatureCache,
    dataset: Dataset,
    options: Mapping[str, Options],
    progress: Progress = quietly,
) -> Results:
    """Score `options`. Cross-validation scores each half of the people with the other's fit."""
    fusion = cast("MultimodalOptions", options[MULTIMODAL_FUSION.name])
    rivals = {name: with_method(options, name) for name in plan.rivals if name != fusion.method}
    halves = (0, 1) if plan.cross_validate else (None,)
    repeats = -(-plan.visits // (2 * len(plan.store_sizes) * len(halves)))
    results: Results = defaultdict(list)
    for half in halves:
        calibration: Calibration = load_calibration(fusion.calibration)
        if half is not None:
            sets = TrainingSets(cache, dataset.for_fitting(1 - half), plan.fitting_takes)
            fit = Fitter(sets, options, progress).run([fusion.method, *rivals])
            calibration = dict.fromkeys(calibration, fit)
        people = dataset.for_scoring(half)
        for name, repeat in progress(list(product(plan.conditions, range(repeats))), "Visits"):
            for trial in staged.planned(cache, people, CONDITIONS[name], repeat, plan.store_sizes):
                for method, chosen in {fusion.method: options, **rivals}.items():
                    last = MULTIMODAL_FUSION if method in rivals else USER_MODEL
                    result = staged.score(*trial, cache, chosen, calibration, last)
                    results[method, name].append(result)
    return dict(results)
