"""The neural back end: CAM++ embeddings of filter-bank features."""

from typing import Any

import kaldi_native_fbank as kaldi
from numpy.typing import NDArray

from personid_ros.core.encoder import unit
from personid_ros.models.catalog import CAMPLUS
from personid_ros.models.download import model_path
from personid_ros.models.options import RuntimeOptions
from personid_ros.models.runtime import Network
from personid_ros.values import Floats, Modality
from personid_ros.voice.spectra import frames


class NeuralVoices:
    """CAM++ on onnxruntime. It takes at least `turns.SHORTEST` seconds at 16 kHz."""

    modality: Modality = "voice"
    backend = "neural"
    key = "campplus-zh-en"
    same_setting = 0.1
    marks_faintness = False

    def __init__(self, options: RuntimeOptions) -> None:
        """Load the model, or raise `ModelError`."""
        self._campplus = Network(model_path(CAMPLUS), options, rewrite="true_averages")
        self._settings = kaldi.FbankOptions()
        self._settings.frame_opts.dither = 0
        self._settings.mel_opts.num_bins = 80

    def encode(self, data: NDArray[Any]) -> Floats:
        """Embed some speech."""
        features = frames(kaldi.OnlineFbank(self._settings), data)
        return unit(self._campplus(features[None])[0][0])
