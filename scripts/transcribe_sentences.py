"""Fills the column `heard` of a sentence set: Piper voices say it, and whisper-tiny listens.

It needs what transcribe_names.py needs, and nothing of personid:

    python scripts/transcribe_sentences.py test/sentences/tuning.tsv
"""

import csv
import sys
from itertools import cycle
from pathlib import Path

import numpy as np
import torch
from transcribe_names import BATCH, VOICES, load_voice, say
from transformers import WhisperForConditionalGeneration, WhisperProcessor

# Half a second. Piper begins at its first sample, as no recording of a person does.
SILENCE = 8000


def main(path: Path) -> None:
    """Rewrite the table at `path`. The voices take turns."""
    torch.set_num_threads(1)
    voices = {name: load_voice(name) for name in VOICES}
    processor = WhisperProcessor.from_pretrained("openai/whisper-tiny")
    whisper = WhisperForConditionalGeneration.from_pretrained("openai/whisper-tiny")
    with path.open(encoding="utf-8", newline="") as file:
        lines = csv.DictReader(file, delimiter="\t")
        rows = [{**row, "voice": voice} for row, voice in zip(lines, cycle(VOICES))]
    for start in range(0, len(rows), BATCH):
        batch = rows[start : start + BATCH]
        audio = [np.pad(say(voices[row["voice"]], row["said"]), SILENCE) for row in batch]
        features = processor(audio, sampling_rate=16_000, return_tensors="pt").input_features
        tokens = whisper.generate(features, language="en", task="transcribe", max_new_tokens=48)
        texts = processor.batch_decode(tokens, skip_special_tokens=True)
        for row, text in zip(batch, texts, strict=True):
            row["heard"] = text.strip()
        sys.stderr.write(f"{start + len(batch)} of {len(rows)}\n")
    with path.open("w", encoding="utf-8", newline="") as file:
        table = csv.DictWriter(file, list(rows[0]), delimiter="\t", lineterminator="\n")
        table.writeheader()
        table.writerows(rows)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
