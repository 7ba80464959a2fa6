"""Fits one back end's layers from the bottom up, each confidence on a set of its own."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import cast

from personid_ros.core.encoder import Encoder
from personid_ros.core.parameter import Options
from personid_ros.core.progress import Progress, quietly
from personid_ros.evaluation import trials
from personid_ros.evaluation.feature_cache import Take
from personid_ros.evaluation.fitting.nuisance import Embedded, fit_space, spaces_without
from personid_ros.evaluation.fitting.regression import Row, fit_confidence, fit_evidence
from personid_ros.evaluation.fitting.same_speaker import fit_same_speaker
from personid_ros.evaluation.fitting.shared_faults import cross_validated_pairs, fit_fault_model
from personid_ros.evaluation.fitting.training_sets import TrainingSets, is_visitor
from personid_ros.fusion.options import MultimodalOptions
from personid_ros.graph import wiring
from personid_ros.models.options import BACKENDS
from personid_ros.papers.fusion import WINDOW
from personid_ros.scoring.calibration import (
    LIPS_OR_MOVING,
    LIPS_OR_STILL,
    NO_DIRECTIONS,
    SAME_SPEAKER,
    FaultModel,
    Fit,
    load_calibration,
)
from personid_ros.scoring.embedding_space import EmbeddingSpace
from personid_ros.scoring.layer import fault_discount, score_features
from personid_ros.scoring.methods import LAYERS, METHODS, layer_for
from personid_ros.values import LIST_LENGTH, NBest

# By set: its layers, and the last stage that must run to reach them.
SETS = {
    2: (LAYERS[:2], wiring.VOICE_ID),
    3: (LAYERS[2:4], wiring.VOICE_SEQUENCE),
    4: (LAYERS[4:], wiring.MULTIMODAL_FUSION),
}
_EVIDENCE_LAYERS = LAYERS[:4]
# By whether the back end is neural, and by modality. Faces have no `High`: only a few look-alikes
# decide its weight, and a fit that happens to lack them names strangers.
_EVIDENCE_TERMS = {
    (True, "face"): ("Score", "Faint", "Doubt", "Dist", "Blur", "Nuisance"),
    (True, "voice"): ("Score", "High", "Short", "Noise"),
    (False, "face"): ("Score", "Faint", "Dist", "Blur", "Nuisance"),
    # Noise or a telephone takes two thirds off what the score of a classic voice is worth.
    (False, "voice"): ("Score", "Short", "Quiet", "Score*Quiet"),
}
# A longer store would list only its likeliest strangers.
_EVIDENCE_STORES = (LIST_LENGTH,) * 6
_CONFIDENCE_STORES = (1, 1, 2, 2, 5, 5, 25, 25)
_FEWEST_FOR_SPACE = 12  # fewer people give too few pairs of strangers
# A few dozen people hold too few of the look-alikes that the classic features confuse.
_CLASSIC_FACE_TRUST = 0.8


def with_method(options: Mapping[str, Options], method: str) -> dict[str, Options]:
    """The same options under another method. All but the default use the paper's window."""
    changes = {"method": method} | ({} if method == "default" else {"window": WINDOW})
    return {
        node: replace(one, **{name: x for name, x in changes.items() if hasattr(one, name)})
        for node, one in options.items()
    }


class Fitter:
    """Builds up a `Fit`, running the real stages with what has been fitted so far."""

    def __init__(
        self, sets: TrainingSets, options: Mapping[str, Options], progress: Progress = quietly
    ) -> None:
        """Start with nothing fitted but the lips, which stills cannot teach."""
        fusion = cast("MultimodalOptions", options[wiring.MULTIMODAL_FUSION.name])
        known = load_calibration(fusion.calibration)[sets.cache.tracker.encoder.backend]
        lips = {name: known.evidence[name] for name in (LIPS_OR_STILL, LIPS_OR_MOVING)}
        self.fit, self._known = Fit(evidence=lips), known
        self._spaces: dict[str, dict[str, Fit]] = {}
        self._sets, self._options, self._progress = sets, options, progress

    def run(self, methods: Sequence[str] = tuple(METHODS)) -> Fit:
        """Fit the embedding spaces, the evidence, the faults' cost, and the confidences."""
        cache = self._sets.cache
        encoders: list[Encoder] = [cache.tracker.encoder, cache.segmenter.encoder]
        material = [self._fit_space(encoder) for encoder in encoders]
        self.fit.evidence[SAME_SPEAKER] = fit_same_speaker(
            self._sets, lambda name: EmbeddingSpace(encoders[1], self._fit_without(voice=name))
        )
        if "default" in methods:
            self._fit_evidence()
            for encoder, (embedded, takes) in zip(encoders, material, strict=True):
                if takes:
                    self._fit_faults(encoder, embedded, takes)
        for number, (layers, _) in SETS.items():
            for method in methods:
                fitted = self.fit.confidence.setdefault(method, {})
                for layer, rows in self.rows(number, layers, method).items():
                    terms = layer_for(layer, method, {}).features[layer]
                    fitted[layer] = fit_confidence(rows, terms)
        return self.fit

    def rows(self, number: int, layers: Sequence[str], method: str) -> dict[str, list[Row]]:
        """Each list's features in a set, and whether its first hypothesis is right."""
        return {
            layer: [(one.quality, is_visitor(one.hypotheses[0].person_id)) for one in lists]
            for layer, lists in self._lists(number, layers, method, _CONFIDENCE_STORES).items()
        }

    def _fit_space(self, encoder: Encoder) -> tuple[list[Embedded], list[Take]]:
        """Return what it was fitted on. With few people, that is nothing: the known space stays."""
        kind, dataset = encoder.modality, self._sets.dataset
        embedded, takes, fitted = [], [], self._known
        people = dataset.faces if kind == "face" else dataset.voices
        if len(people) >= _FEWEST_FOR_SPACE and encoder.backend != "paper":  # which has no space
            takes = self._sets.under_faults(kind, self._progress)
            embedded = self._sets.embedded(kind, takes)
            fitted = fit_space(encoder, embedded)
            self._spaces[kind] = spaces_without(encoder, embedded)
        self.fit.nuisance[kind] = fitted.nuisance.get(kind, NO_DIRECTIONS)
        self.fit.faults[kind] = fitted.faults.get(kind, FaultModel())
        return embedded, takes

    def _fit_faults(self, encoder: Encoder, embedded: list[Embedded], takes: list[Take]) -> None:
        kind, space = encoder.modality, self.fit.faults[encoder.modality]

        def fitted() -> FaultModel:
            evidence = self.fit.evidence[f"{kind}/sequence"]
            pairs = cross_validated_pairs(encoder, embedded, takes, evidence)
            return fit_fault_model(encoder, space, *pairs)

        self.fit.faults[kind] = fitted()
        if kind == "face":  # its faults are found reliably, so sound matches need not pay
            self._refit_without_faults([name for name in _EVIDENCE_LAYERS if name.startswith(kind)])
            self.fit.faults[kind] = fitted()

    def _refit_without_faults(self, layers: Sequence[str]) -> None:
        """Fit these layers' evidence again, on the lists that no shared fault weakens."""
        found = [self._lists(number, layers, "default", _EVIDENCE_STORES) for number in SETS]
        for layer in layers:
            sound = [one for lists in found for one in lists[layer] if not fault_discount(one)]
            self._set_evidence(layer, _pairs(sound))

    def _fit_without(self, **people: str) -> Fit:
        """What has been fitted so far, in spaces that have not seen these people, by modality."""
        fit = replace(self.fit, nuisance={**self.fit.nuisance}, faults={**self.fit.faults})
        for kind, name in people.items():
            if space := self._spaces.get(kind, {}).get(name):
                fit.nuisance[kind] = space.nuisance[kind]
                fit.faults[kind] = replace(fit.faults[kind], centre=space.faults[kind].centre)
        return fit

    def _fit_evidence(self) -> None:
        # Evidence reads raw scores, which no fit changes, so it can learn from every set.
        pairs: dict[str, list[Row]] = {layer: [] for layer in _EVIDENCE_LAYERS}
        for number in SETS:
            for layer, lists in self._lists(
                number, list(pairs), "default", _EVIDENCE_STORES
            ).items():
                pairs[layer] += _pairs(lists)
        for layer, rows in pairs.items():
            self._set_evidence(layer, rows)

    def _set_evidence(self, layer: str, pairs: Sequence[Row]) -> None:
        neural = self._sets.cache.tracker.encoder.backend == "neural"
        self.fit.evidence[layer] = _evidence(pairs, layer.split("/", maxsplit=1)[0], neural=neural)

    def _lists(
        self, number: int, layers: Sequence[str], method: str, sizes: Sequence[int]
    ) -> dict[str, list[NBest]]:
        sets, options = self._sets, with_method(self._options, method)
        last = next(stage for names, stage in SETS.values() if layers[-1] in names)
        found: dict[str, list[NBest]] = {layer: [] for layer in layers}
        for index in self._progress(range(sets.size), f"Set {number}, {method}"):
            face, voice = sets.visitor(index)
            fit = self._fit_without(face=face.name, voice=voice.name)
            calibration = dict.fromkeys(BACKENDS, fit)
            for trial in sets.trials(number, index, sizes):
                published = trials.run(trial, sets.cache, options, calibration, last)
                lists = {
                    (topic.name, value.hypotheses): cast("NBest", value)
                    for _, (topic, value) in published
                    if topic.name in found and value.hypotheses
                }  # by content, so that a repeat counts once
                for (layer, _), nbest in lists.items():
                    found[layer].append(nbest)
        return found


def _evidence(pairs: Sequence[Row], modality: str, *, neural: bool) -> dict[str, float]:
    terms = _EVIDENCE_TERMS[neural, modality]
    fitted = fit_evidence(pairs, terms)
    if "High" in terms and min(fitted["Score"], fitted["High"]) < 0:  # more must never count less
        fitted = fit_evidence(pairs, [term for term in terms if term != "High"])
    trust = _CLASSIC_FACE_TRUST if modality == "face" and not neural else 1.0
    return {term: round(trust * weight, 3) for term, weight in fitted.items()}


def _pairs(lists: Sequence[NBest]) -> list[Row]:
    return [
        ({**nbest.quality, **score_features(one.score)}, is_visitor(one.person_id))
        for nbest in lists
        for one in nbest.hypotheses
    ]
