"""The classic back end: MFCCs, and Gaussian mixtures adapted from a background model."""

from collections.abc import Iterable
from typing import Any

import kaldi_native_fbank as kaldi
import numpy as np
from numpy.typing import NDArray
from sklearn.mixture import GaussianMixture

from personid_ros.core.encoder import unit
from personid_ros.scoring.fitted import BACKGROUND_MODEL
from personid_ros.values import Floats, Modality
from personid_ros.voice.spectra import frames

_COMPONENTS = 64
_RELEVANCE = 4.0
_FITTED = ("weights_", "means_", "precisions_cholesky_")


class ClassicVoices:
    """A sample's template is how far MAP adaptation moves the background model's means.

    The cosine of two templates is the first-order form of the mixtures' likelihood ratio, and
    costs one dot product however many people there are.
    """

    modality: Modality = "voice"
    backend = "classic"
    key = "gmm-ubm-1"
    same_setting = 0.05
    marks_faintness = False

    def __init__(self) -> None:
        """Load the shipped background model."""
        self._background = GaussianMixture(_COMPONENTS, covariance_type="diag")
        with np.load(BACKGROUND_MODEL) as fitted:
            for name in _FITTED:
                setattr(self._background, name, fitted[name].astype(np.float64))

    def encode(self, data: NDArray[Any]) -> Floats:
        """Adapt the background model to some speech."""
        model, features = self._background, mfcc(data)
        shares = model.predict_proba(features)
        counts = shares.sum(axis=0)[:, None]
        shift = (shares.T @ features - counts * model.means_) / (counts + _RELEVANCE)
        return unit((shift * model.precisions_cholesky_ * np.sqrt(model.weights_)[:, None]).ravel())


def mfcc(samples: Floats) -> Floats:
    """Twenty mean-normalised cepstra for each 10 ms, with their slopes."""
    settings = kaldi.MfccOptions()
    settings.frame_opts.dither = 0
    settings.mel_opts.num_bins = 40
    settings.num_ceps = 20
    cepstra = frames(kaldi.OnlineMfcc(settings), samples)
    padded = np.pad(cepstra, ((2, 2), (0, 0)), mode="edge")
    return np.hstack([cepstra, padded[4:] - padded[:-4]])


def background_model(recordings: Iterable[Floats], seed: int) -> dict[str, Any]:
    """Fit the mixture that every speaker's is adapted from."""
    features = np.vstack([mfcc(samples)[::2] for samples in recordings]).astype(np.float64)
    model = GaussianMixture(_COMPONENTS, covariance_type="diag", tol=1e-2, random_state=seed)
    model.fit(features)
    return {name: getattr(model, name).astype(np.float32) for name in _FITTED}
