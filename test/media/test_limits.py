"""Each input here would take gigabytes to decode, and must be refused with 300 MB to spare."""

import os
import struct
import subprocess
import sys
import zlib

import cv2
import numpy as np

CAPPED = """
import resource, sys
import av, psutil
from personid_ros.errors import InputError
from personid_ros.graph.configuration import load_options
from personid_ros.media import audio
from personid_ros.media import files
from personid_ros.media import images

cap = psutil.Process().memory_info().vms + 300 * 2**20
resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
readers = {"photo": images.read_photo, "recording": audio.read_recording, None: load_options}
for path in sys.argv[1:]:
    try:
        readers[files.kind_of(path)](path)
    except InputError as error:
        print(error)
"""


def png_claiming(side):
    data = bytearray(cv2.imencode(".png", np.zeros((8, 8, 3), np.uint8))[1])
    data[16:24] = struct.pack(">II", side, side)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    return data


def jpeg_claiming(side):
    data = bytearray(cv2.imencode(".jpg", np.zeros((8, 8, 3), np.uint8))[1])
    at = data.index(b"\xff\xc0") + 5
    data[at : at + 4] = struct.pack(">HH", side, side)
    return data


def test_inputs_past_the_limits_are_refused_under_a_cap_on_memory(tmp_path):
    hours = 10 * 3600 * 32_000
    wave = struct.pack("<4sI4s4sI", b"RIFF", hours + 36, b"WAVE", b"fmt ", 16)
    wave += struct.pack("<HHIIHH4sI", 1, 1, 16_000, 32_000, 2, 16, b"data", hours)
    cases = {
        "large.png": (png_claiming(12_000), 0, "limit of 65 megapixels"),
        "huge.png": (png_claiming(100_000), 0, "limit of 65 megapixels"),
        "huge.jpg": (jpeg_claiming(60_000), 0, "limit of 65 megapixels"),
        "heavy.jpg": (b"\xff\xd8", 2**31, "limit of 256 MB"),
        "long.wav": (wave, hours + 44, "limit of 60 minutes"),
        "heavy.yaml": (b"#", 2**31, "limit of 256 kB"),
    }
    for name, (start, size, _) in cases.items():
        (tmp_path / name).write_bytes(start)
        os.truncate(tmp_path / name, size or len(start))
    command = [sys.executable, "-c", CAPPED, *(str(tmp_path / name) for name in cases)]
    lines = subprocess.run(
        command, stdout=subprocess.PIPE, text=True, check=True, timeout=60
    ).stdout
    for line, (name, (*_, cause)) in zip(lines.splitlines(), cases.items(), strict=True):
        assert name in line
        assert cause in line
