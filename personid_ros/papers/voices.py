"""The fusion paper's voice recogniser: a Gaussian mixture for each speaker."""

from collections.abc import Sequence
from copy import copy
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.mixture import GaussianMixture

from personid_ros.core.encoder import unit
from personid_ros.scoring.knn import Matcher, Scores, with_rest
from personid_ros.values import Floats, Gallery
from personid_ros.voice.classic import RELEVANCE, ClassicVoices, mfcc

_SLIGHT = 1e-6
_REMEMBERED = 1000  # pieces of speech


class GmmStatistics(ClassicVoices):
    """A template that a speaker's mixture can be trained from, as audio stays in the store.

    Diarisation and enrolment compare templates by cosine, so it starts with the classic one. The
    sample's statistics follow, and then a 1 to restore their scale, too slight to move a cosine.
    """

    backend = "paper"
    key = "gmm-statistics-1"
    marks_faintness = False

    def encode(self, data: NDArray[Any]) -> Floats:
        """The classic template, and the statistics."""
        cepstra = mfcc(data)
        statistics = np.hstack(self.statistics(cepstra))
        return unit(np.append(self.embedding(cepstra), _SLIGHT * np.append(statistics, 1)))

    def speaker_model(self, templates: Floats) -> GaussianMixture:
        """Train one person's mixture by MAP adaptation: ten seconds are too few for EM."""
        model = copy(self.background)
        pooled = (templates[:, model.means_.size : -1] / templates[:, -1:]).sum(axis=0)
        counts, offsets = np.hsplit(pooled.reshape(model.n_components, -1), [1])
        model.means_ = model.means_ + offsets / (counts + RELEVANCE)
        return model


_trainer = cache(GmmStatistics)


class SpeakerGmms(Matcher):
    """A person's score is the log likelihood of the concatenated turns, for each frame.

    The background model's is subtracted, which changes no normalised list.
    """

    def set_gallery(self, gallery: Gallery) -> None:
        """Train everyone's mixture."""
        super().set_gallery(gallery)
        encoder = _trainer()
        self._models, self._scored = [encoder.background], dict[int, Floats]()
        if self._people:
            templates = gallery.templates[encoder.key]
            own = (templates.owners == owner for owner in np.unique(templates.owners))
            self._models += [encoder.speaker_model(templates.vectors[rows]) for rows in own]

    def _scores(self, vector: Floats, speech: Sequence[Floats]) -> Scores:
        means = np.average([*map(self._likelihoods, speech)], axis=0, weights=[*map(len, speech)])
        return with_rest(dict(zip(self._people, (means[1:] - means[0]).tolist(), strict=True)))

    def _likelihoods(self, piece: Floats) -> Floats:
        """Under each model. A piece is scored once, though each later turn asks again."""
        if len(self._scored) > _REMEMBERED:
            self._scored.clear()
        if (key := hash(piece.tobytes())) not in self._scored:
            cepstra = mfcc(piece)
            self._scored[key] = np.array([model.score(cepstra) for model in self._models])
        return self._scored[key]
