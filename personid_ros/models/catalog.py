"""The neural models, by their address and hash on Hugging Face."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Model:
    """One ONNX file in a public repository."""

    name: str
    purpose: str
    repository: str
    filename: str
    sha256: str
    licence: str
    megabytes: float


YUNET = Model(
    "YuNet",
    "finds faces",
    "opencv/face_detection_yunet",
    "face_detection_yunet_2023mar.onnx",
    "8f2383e4dd3cfbb4553ea8718107fc0423210dc964f9f4280604804ed2552fa4",
    "MIT",
    0.2,
)
SFACE = Model(
    "SFace",
    "embeds faces",
    "opencv/face_recognition_sface",
    "face_recognition_sface_2021dec_int8bq.onnx",
    "fb143eea07838aa532d1c95df5f69899974ea0140e1fba05e94204be13ed74ee",
    "Apache-2.0",
    10.7,
)
CAMPLUS = Model(
    "CAM++",
    "embeds voices",
    "csukuangfj/speaker-embedding-models",
    "3dspeaker_speech_campplus_sv_zh_en_16k-common_advanced.onnx",
    "aa3cfc16963a10586a9393f5035d6d6b57e98d358b347f80c2a30bf4f00ceba2",
    "Apache-2.0",
    28.3,
)

MODELS = (YUNET, SFACE, CAMPLUS)
BY_MODALITY = {"face": (YUNET, SFACE), "voice": (CAMPLUS,)}
