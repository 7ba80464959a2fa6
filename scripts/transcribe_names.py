"""Rebuilds transcripts.tsv: names said by Piper voices, as whisper-tiny heard them.

It needs torch, transformers, piper-tts, faker and scipy, and nothing of personid:

    python scripts/transcribe_names.py
"""

import csv
import json
from itertools import cycle
from pathlib import Path
from typing import Any

import numpy as np
from faker import Faker
from huggingface_hub import hf_hub_download
from onnxruntime import InferenceSession, SessionOptions
from piper import PiperConfig, PiperVoice
from scipy.signal import resample_poly
from transformers import WhisperForConditionalGeneration, WhisperProcessor

VOICES = ("en_US-ljspeech-medium", "en_US-john-medium")
LOCALES = ("en_US", "en_US", "en_GB", "de_DE", "en_US", "es_ES", "en_US", "en_IN")
PEOPLE = 120
BATCH = 8


def choose_names(part: str) -> list[str]:
    """Draw distinct one-word names from Faker's lists, five in eight of them English."""
    Faker.seed(0)
    fakers, names = {locale: Faker(locale) for locale in LOCALES}, list[str]()
    while len(names) < PEOPLE:
        name = getattr(fakers[LOCALES[len(names) % len(LOCALES)]], f"{part}_name")()
        if name.isalpha() and name not in names:
            names.append(name)
    return names


def script() -> list[dict[str, str]]:
    """Have one voice say each pair of names, and spell it. Whisper's cost is by the utterance."""
    rows = []
    for first, last, voice in zip(choose_names("first"), choose_names("last"), cycle(VOICES)):
        row = {"first_name": first, "last_name": last, "voice": voice}
        spoken = f"My first name is {first}. My last name is {last}."
        letters = [", ".join(name.upper()) for name in (first, last)]
        spelled = f"My first name is, {letters[0]}. My last name is, {letters[1]}."
        rows += [
            {**row, "way": "spoken", "said": spoken},
            {**row, "way": "spelled", "said": spelled},
        ]
    return rows


def load_voice(name: str) -> Any:
    """Download a Piper voice."""
    locale, speaker, quality = name.split("-")
    path = f"en/{locale}/{speaker}/{quality}/{name}.onnx"
    model, config = (hf_hub_download("rhasspy/piper-voices", path + end) for end in ("", ".json"))
    options = SessionOptions()
    options.intra_op_num_threads = 1
    settings = PiperConfig.from_dict(json.loads(Path(config).read_bytes()))
    return PiperVoice(InferenceSession(model, options), settings)


def say(voice: Any, text: str) -> Any:
    """Synthesise at 16 kHz. Piper's noise is unseeded, so each take differs."""
    samples = np.concatenate([chunk.audio_float_array for chunk in voice.synthesize(text)])
    return resample_poly(samples, 16_000, voice.config.sample_rate)


def main() -> None:
    """Write the table into the package."""
    voices = {name: load_voice(name) for name in VOICES}
    processor = WhisperProcessor.from_pretrained("openai/whisper-tiny")
    whisper = WhisperForConditionalGeneration.from_pretrained("openai/whisper-tiny")
    rows = script()
    path = Path(__file__).parents[1] / "personid_ros/evaluation/dialogues/transcripts.tsv"
    with path.open("w", encoding="utf-8", newline="", buffering=1) as file:
        columns = ["first_name", "last_name", "voice", "way", "heard"]
        table = csv.DictWriter(
            file, columns, extrasaction="ignore", delimiter="\t", lineterminator="\n"
        )
        table.writeheader()
        for start in range(0, len(rows), BATCH):
            batch = rows[start : start + BATCH]
            audio = [say(voices[row["voice"]], row["said"]) for row in batch]
            features = processor(audio, sampling_rate=16_000, return_tensors="pt").input_features
            tokens = whisper.generate(features, language="en", task="transcribe", max_new_tokens=72)
            texts = processor.batch_decode(tokens, skip_special_tokens=True)
            for row, text in zip(batch, texts, strict=True):
                table.writerow({**row, "heard": text.strip()})


if __name__ == "__main__":
    main()
