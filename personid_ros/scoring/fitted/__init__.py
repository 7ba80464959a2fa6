"""The numbers that `personid calibrate` fits. No file here holds any one person's template."""

from pathlib import Path

CALIBRATION = Path(__file__).with_name("calibration.json")
PAPER_CALIBRATION = Path(__file__).with_name("paper_calibration.json")
LANDMARK_MODEL = Path(__file__).with_name("landmark_model.npz")
BACKGROUND_MODEL = Path(__file__).with_name("background_model.npz")
FACE_WHITENING = Path(__file__).with_name("face_whitening.npz")
VOICE_WHITENING = Path(__file__).with_name("voice_whitening.npz")
SOUND_SPEECH = Path(__file__).with_name("sound_speech.npz")
