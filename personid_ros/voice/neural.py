"""The neural back end: CAM++ embeddings of filter-bank features."""

from functools import cached_property
from typing import Any

import kaldi_native_fbank as kaldi
import numpy as np
from numpy.typing import NDArray

from personid_ros.core.encoder import unit, with_faintness
from personid_ros.models.catalog import CAMPLUS
from personid_ros.models.download import model_path
from personid_ros.models.options import RuntimeOptions
from personid_ros.models.runtime import Network
from personid_ros.scoring.fitted import SOUND_SPEECH
from personid_ros.scoring.outliers import OutlierScore
from personid_ros.values import SAMPLE_RATE, Floats, Modality
from personid_ros.voice.spectra import frames


class NeuralVoices:
    """CAM++ on onnxruntime. It takes at least `turns.SHORTEST` seconds at 16 kHz."""

    modality: Modality = "voice"
    backend = "neural"
    key = "campplus-zh-en-2"
    same_setting = 0.1
    marks_faintness = True

    def __init__(self, options: RuntimeOptions) -> None:
        """Load the model, or raise `ModelError`."""
        self._campplus = Network(model_path(CAMPLUS), options, rewrite="with_hidden_layers")
        self._settings = kaldi.FbankOptions()
        self._settings.frame_opts.dither = 0
        self._settings.mel_opts.num_bins = 80

    def encode(self, data: NDArray[Any]) -> Floats:
        """Embed some speech, and mark how faulty it sounds."""
        embedding, hidden = self.activations(data)
        return with_faintness(embedding, self._outlier_score(hidden, len(data) / SAMPLE_RATE))

    def activations(self, data: NDArray[Any]) -> tuple[Floats, Floats]:
        """The embedding, and each hidden channel's mean and spread over time.

        The embedding is trained to ignore the microphone, so a fault shows better before it.
        """
        features = frames(kaldi.OnlineFbank(self._settings), data)
        embedding, *layers = (output[0] for output in self._campplus(features[None]))
        hidden = [pool(layer, axis=1) for layer in layers for pool in (np.mean, np.std)]
        return unit(embedding), np.concatenate(hidden)

    @cached_property
    def _outlier_score(self) -> OutlierScore:  # not there while it is being fitted
        return OutlierScore(SOUND_SPEECH)
