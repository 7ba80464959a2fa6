"""The classic back end: MFCCs, and Gaussian mixtures adapted from a background model."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any

import kaldi_native_fbank as kaldi
import numpy as np
from numpy.typing import NDArray
from sklearn.mixture import GaussianMixture

from personid_ros.core.encoder import unit, with_faintness
from personid_ros.scoring.fitted import BACKGROUND_MODEL, VOICE_WHITENING
from personid_ros.scoring.whitening import Whitening
from personid_ros.values import Floats, Modality
from personid_ros.voice.spectra import frames

# Chosen by error rates on LibriSpeech: twice the components, or slopes, gain nothing.
_COMPONENTS, _BANDS, _CEPSTRA = 64, 64, 40
RELEVANCE = 4.0  # frames at which MAP adaptation moves a mean half way
_ENVELOPE = 12  # cepstra, which hold the spectrum's broad shape
# From sound speech: the weight at which both signs of a fault vary alike, and their lowest sum.
_SPREAD_WEIGHT, _CLEAR = 10.0, 2.5
_FAINTEST = 4.0  # digital silence has no spread at all
_FITTED = ("weights_", "means_", "precisions_cholesky_")


class ClassicVoices:
    """A sample's template is its whitened supervector: how far it moves the background's means.

    The cosine of two supervectors is the first-order form of the mixtures' likelihood ratio, and
    costs one dot product however many people there are.
    """

    modality: Modality = "voice"
    backend = "classic"
    key = "gmm-ubm-3"
    same_setting = 0.05
    marks_faintness = True

    def __init__(self) -> None:
        """Load the shipped background model."""
        self.background = GaussianMixture(_COMPONENTS, covariance_type="diag")
        with np.load(BACKGROUND_MODEL) as fitted:
            for name in _FITTED:
                setattr(self.background, name, fitted[name].astype(np.float64))

    def encode(self, data: NDArray[Any]) -> Floats:
        """Embed some speech, and mark how faulty it sounds."""
        cepstra = mfcc(data)
        return with_faintness(self.embedding(cepstra), self._faintness(cepstra))

    def embedding(self, cepstra: Floats) -> Floats:
        """Adapt the background model to some speech."""
        return self._whitening(self.supervector(cepstra))

    def statistics(self, cepstra: Floats) -> tuple[Floats, Floats]:
        """Baum-Welch statistics: each component's count of frames, and their summed offsets."""
        shares = self.background.predict_proba(cepstra)
        counts = shares.sum(axis=0)[:, None]
        return counts, shares.T @ cepstra - counts * self.background.means_

    def supervector(self, cepstra: Floats) -> Floats:
        """The shifts of the means, each scaled by its component's spread and weight."""
        model, (counts, offsets) = self.background, self.statistics(cepstra)
        shifts = offsets / (counts + RELEVANCE) * model.precisions_cholesky_
        return unit((shifts * np.sqrt(model.weights_)[:, None]).ravel())

    def _faintness(self, cepstra: Floats) -> float:
        """A filter shifts the cepstra from the background's. Noise and distortion narrow them."""
        model, cepstra = self.background, cepstra[:, :_ENVELOPE]
        mean = model.weights_ @ model.means_
        variance = model.weights_ @ (model.precisions_cholesky_**-2 + (model.means_ - mean) ** 2)
        scaled = (cepstra - mean[:_ENVELOPE]) / np.sqrt(variance[:_ENVELOPE])
        spread = np.abs(np.log(scaled.std(axis=0) + 1e-3)).mean()
        distance = np.linalg.norm(scaled.mean(axis=0)) + _SPREAD_WEIGHT * spread
        return float(np.clip(distance / _CLEAR - 1, 0, _FAINTEST))

    @cached_property
    def _whitening(self) -> Whitening:  # not needed, and not there, while it is being fitted
        return Whitening(VOICE_WHITENING)


def mfcc(samples: Floats) -> Floats:
    """Cepstra for each 10 ms. Only the level loses its mean: that of a short turn is the voice."""
    settings = kaldi.MfccOptions()
    settings.frame_opts.dither = 0
    settings.mel_opts.num_bins = _BANDS
    settings.mel_opts.low_freq, settings.mel_opts.high_freq = 40, 7600
    settings.num_ceps, settings.use_energy = _CEPSTRA, False
    return frames(kaldi.OnlineMfcc(settings), samples, centred=slice(1))


def background_model(recordings: Iterable[Floats], seed: int) -> dict[str, Any]:
    """Fit the mixture that every speaker's is adapted from, to some recordings' cepstra."""
    features = np.vstack([cepstra[::12] for cepstra in recordings]).astype(np.float64)
    model = GaussianMixture(_COMPONENTS, covariance_type="diag", tol=3e-2, random_state=seed)
    model.fit(features)
    return {name: getattr(model, name).astype(np.float32) for name in _FITTED}
