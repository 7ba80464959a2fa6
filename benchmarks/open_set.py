"""Open-set identification beside the models' stock scoring, cross-validated by person.

Both get the same embeddings and stores. The stock score is the cosine between the visit's mean
embedding and the nearest face template, or the mean voice template. Each threshold is set on the
scored trials themselves, so the last two columns are oracles, which have no `unsure`.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from benchmarks.company import DATA
from personid_ros.core.encoder import unit
from personid_ros.evaluation import staged, trials
from personid_ros.evaluation.dataset import Dataset, read_dataset
from personid_ros.evaluation.feature_cache import FeatureCache
from personid_ros.evaluation.fitting.layers import Fitter
from personid_ros.evaluation.fitting.training_sets import REPEATS, TrainingSets
from personid_ros.evaluation.simulation.audio import read_ambience
from personid_ros.evaluation.simulation.conditions import CONDITIONS
from personid_ros.graph import wiring
from personid_ros.graph.configuration import load_options
from personid_ros.scoring.calibration import Fit
from personid_ros.scoring.open_set import best_odds
from personid_ros.values import SAMPLE_RATE, Modality

HEADER = ("Modality", "Condition", "Enrolled", "FNIR", "Stock", "Best", "Best, no stranger named")
_CASES: Sequence[tuple[Modality, str, int]] = (
    ("face", "clean", 25),
    ("face", "everything", 25),
    ("voice", "clean", 25),
    ("voice", "clean", 100),
    ("voice", "everything", 25),
)
_FPIR, _TAKES, _STORES, _RESAMPLES = 0.01, 32, 2, 500
_LEARNED = 4 * SAMPLE_RATE
_OPTIONS = load_options(None, {"face_backend": "neural", "voice_backend": "neural"})
# The columns of a trial. A mate's score is -inf if someone else is ranked first.
_PERSON, _MATED, _OURS, _STOCK = range(4)


def rows() -> Iterator[tuple[object, ...]]:
    """Fit on each half of the people, and score the other."""
    sounds = (DATA / "acoustics" / name for name in ("kitchen_noise.flac", "room_response.flac"))
    cache = FeatureCache(_OPTIONS, read_ambience(*sounds), 0)
    faces, voices = [DATA / "faces/caltech", DATA / "faces/yaleb"], [DATA / "voices/librispeech"]
    dataset = read_dataset(faces, voices, DATA / "voices/background", cache.tracker.encoder)
    sets = (TrainingSets(cache, dataset.for_fitting(1 - half), REPEATS) for half in (0, 1))
    return compared(cache, dataset, [Fitter(one, _OPTIONS).run(["default"]) for one in sets])


def _after_a_confirmation(people: Dataset) -> Dataset:
    """Up to two segments of an earlier visit are enrolled, and are not heard again."""
    voices = (
        replace(
            voice,
            name=f"{voice.name}, confirmed",
            enrolled=np.concatenate([voice.enrolled, voice.test[:learned]]),
            test=voice.test[learned:],
        )
        for voice in people.voices
        for learned in [min(_LEARNED, len(voice.test) // 2)]
    )
    return replace(people, voices=tuple(voices))


def compared(
    cache: FeatureCache, dataset: Dataset, fits: Sequence[Fit]
) -> Iterator[tuple[object, ...]]:
    """A row for each case, given the fit that scores each half."""
    runs = [(dataset, case, "") for case in _CASES]
    runs.append((_after_a_confirmation(dataset), ("voice", "clean", 100), ", after a confirmation"))
    for people, case, when in runs:
        halves = (_trials(cache, people.for_scoring(n), fit, *case) for n, fit in enumerate(fits))
        table = np.array([row for half in halves for row in half])
        best = max(_right(table, threshold) for threshold in table[:, _OURS])
        rates = (_with_interval(table, column) for column in (_OURS, _STOCK))
        yield case[0], case[1] + when, case[2], *rates, f"{best:.1%}", f"{_safely_right(table):.1%}"


def _trials(
    cache: FeatureCache, people: Dataset, fit: Fit, modality: Modality, name: str, size: int
) -> Iterator[tuple[float, ...]]:
    face = modality == "face"
    condition = replace(CONDITIONS[name], **{"acoustics" if face else "look": None})
    last = wiring.FACE_SEQUENCE if face else wiring.VOICE_SEQUENCE
    for take in range(_TAKES):
        person = id(staged.casting(people, condition, take)[not face][0])
        for trial, truth in staged.planned(cache, people, condition, take, [size] * _STORES):
            published = trials.run(trial, cache, _OPTIONS, {"neural": fit}, last)
            lists = [value for _, (topic, value) in published if topic is last.outputs[0]]
            answers = [("", -np.inf)] * 2
            if lists and lists[-1].hypotheses:
                ours = lists[-1].hypotheses[0].person_id, best_odds(lists[-1])
                answers = [ours, _stock(trial)]
            mate = truth.person_id
            yield person, bool(mate), *(x if mate in ("", who) else -np.inf for who, x in answers)


def _stock(trial: trials.Trial) -> tuple[str, float]:
    samples = [view.sample for one in trial.observations for view in one.views.values()]
    samples += [segment.sample for _, segment in trial.segments if segment.sample]
    probe = unit(np.mean([sample.vector for sample in samples], axis=0))
    templates, scores = trial.gallery.templates[samples[0].encoder], {}
    for owner in set(templates.owners.tolist()):
        own = templates.vectors[templates.owners == owner]
        own = own if samples[0].modality == "face" else unit(own.mean(axis=0))
        scores[trial.gallery.people[owner].person_id] = float(np.max(own @ probe))
    return max(scores.items(), key=lambda item: item[1])


def _fnir(table: NDArray[np.float64], column: int) -> float:
    mated = table[:, _MATED] > 0
    threshold = np.quantile(table[~mated, column], 1 - _FPIR, method="higher")
    return float(np.mean(table[mated, column] <= threshold))


def _with_interval(table: NDArray[np.float64], column: int) -> str:
    """The 95% interval resamples people, because one person's visits fail together."""
    people = [table[table[:, _PERSON] == one] for one in dict.fromkeys(table[:, _PERSON])]
    draws = np.random.default_rng(0).integers(len(people), size=(_RESAMPLES, len(people)))
    rates = [_fnir(np.vstack([people[index] for index in draw]), column) for draw in draws]
    low, high = 100 * np.percentile(rates, [2.5, 97.5])
    return f"{_fnir(table, column):.1%} ({low:.0f}-{high:.0f})"


def _safely_right(table: NDArray[np.float64]) -> float:
    """The share that is right at the lowest threshold that names no stranger."""
    return _right(table, table[table[:, _MATED] == 0, _OURS].max())


def _right(table: NDArray[np.float64], threshold: float) -> float:
    return float(np.mean((table[:, _OURS] > threshold) == table[:, _MATED]))
