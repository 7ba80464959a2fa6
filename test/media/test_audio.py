import os
import struct
from itertools import cycle, pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from media_files import babble, similarity, write_media

from personid_ros.errors import InputError
from personid_ros.media.audio import MonoStream, read_recording, read_sounds, to_int16
from personid_ros.media.container import streams_in
from personid_ros.media.files import kind_of
from personid_ros.values import SAMPLE_RATE

CLEAN = babble()


def streamed(rows, rate, sizes=(1024,)):
    stream, pieces, start = MonoStream(), [], 0
    for size in cycle(sizes):
        if start >= len(rows):
            break
        pieces.append(stream.convert(rows[start : start + size].ravel(), rate, rows.shape[1]))
        start += size
    return np.concatenate([*pieces, stream.flush()])


@settings(max_examples=25)
@given(
    st.sampled_from([8000, 11025, 16000, 22050, 44100, 48000, 96000]),
    st.integers(1, 8),
    st.lists(st.integers(100, 20_000), min_size=1, max_size=4),
)
def test_any_rate_channel_count_and_chunk_size(rate, channels, sizes):
    rows = np.repeat(to_int16(babble(rate=rate))[:, None], channels, axis=1)
    np.testing.assert_allclose(streamed(rows, rate, sizes), CLEAN, atol=2e-3)


@pytest.mark.parametrize("size", [32, 512, 32_000])
@pytest.mark.parametrize("other", ["silence", "hiss", "hum", "offset", "inverted"])
def test_speech_on_one_channel_only(other, size):
    time = np.arange(len(CLEAN)) / SAMPLE_RATE
    others = {
        "silence": 0 * time,
        "hiss": np.random.default_rng(0).normal(0, 0.1, len(time)),
        "hum": 0.3 * np.sin(2 * np.pi * 50 * time),
        "offset": 0.5 + 0 * time,
        "inverted": -CLEAN,
    }
    rows = np.stack([others[other], CLEAN], axis=1).astype(np.float32)
    settled = np.s_[SAMPLE_RATE // 4 :]
    assert similarity(streamed(rows, SAMPLE_RATE, [size])[settled], CLEAN[settled]) > 0.999


def test_a_change_of_format_in_mid_stream():
    stream = MonoStream()
    stream.convert(babble(rate=48_000), 48_000, 1)
    np.testing.assert_array_equal(stream.convert(np.repeat(CLEAN, 2), SAMPLE_RATE, 2), CLEAN)


def test_undefined_samples_do_not_poison_the_stream():
    rows = np.stack([babble(rate=48_000)] * 2, axis=1)
    rows[100:103] = [[np.nan], [np.inf], [-3e38]]
    assert similarity(streamed(rows, 48_000), CLEAN) > 0.99


@pytest.mark.parametrize(
    ("count", "rate", "channels", "cause"),
    [
        (10, 0, 1, "sample rate"),
        (10, 16_000, 0, "channels"),
        (11, 16_000, 2, "11 samples cannot be shared among 2 channels"),
        (16_000 * 61, 16_000, 1, "limit of 60 s"),
    ],
)
def test_a_bad_chunk_names_its_fault(count, rate, channels, cause):
    with pytest.raises(InputError, match=cause):
        MonoStream().convert(np.zeros(count, np.int16), rate, channels)


@pytest.mark.parametrize(
    ("name", "codec", "rate"),
    [
        ("a.wav", "pcm_u8", 8000),
        ("a.WAV", "pcm_s16le", 16_000),
        ("a.wav", "pcm_s24le", 96_000),
        ("a.wav", "pcm_s32le", 44_100),
        ("a.wav", "pcm_f32le", 22_050),
        ("a.wav", "pcm_f64le", 48_000),
        ("a.wav", "pcm_mulaw", 8000),
        ("a.aiff", "pcm_s16be", 44_100),
        ("10:30 Zoë.flac", "flac", 44_100),
        ("a.mp3", "libmp3lame", 44_100),
        ("a.opus", "libopus", 48_000),
        ("a.m4a", "aac", 44_100),
        ("a.m4a", "alac", 44_100),
    ],
)
def test_each_kind_of_recording(tmp_path, name, codec, rate):
    path = write_media(tmp_path / name, sound=[0 * CLEAN, CLEAN], codec=codec, rate=rate)
    samples = read_recording(path)
    assert kind_of(path) == "recording"
    assert samples.dtype == np.float32
    assert similarity(samples, CLEAN) > 0.98
    assert np.abs(samples).max() == pytest.approx(0.4, abs=0.06)


def wav(path, bits, order="<", tag=1):
    size = -(-bits // 8)
    wide = (CLEAN.astype(float) * 2**63).astype(">i8").view(np.uint8).reshape(-1, 8)[:, :size]
    data = (wide if order == ">" else wide[:, ::-1]).tobytes()
    about = struct.pack(f"{order}IHHIIHH", 16, tag, 1, 16_000, 16_000 * size, size, bits)
    body = b"WAVEfmt " + about + b"data" + struct.pack(f"{order}I", len(data)) + data
    magic = b"RIFX" if order == ">" else b"RIFF"
    path.write_bytes(magic + struct.pack(f"{order}I", len(body)) + body)
    return path


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("bits", [16, 20, 24, 32, 36, 45, 53, 64])
def test_a_wav_of_any_depth_and_byte_order(tmp_path, bits, order):
    path = wav(tmp_path / "a.wav", bits, order)
    np.testing.assert_allclose(read_recording(path), CLEAN, atol=1e-4)
    assert streams_in(path) == (False, True)


def test_64_bit_integers_in_another_container(tmp_path):
    path = write_media(tmp_path / "a.w64", sound=CLEAN, codec="pcm_s64le")
    assert similarity(read_recording(path), CLEAN) > 0.99


def test_eight_planar_channels(tmp_path):
    path = write_media(tmp_path / "a.m4a", sound=[CLEAN] * 8)
    assert similarity(read_recording(path), CLEAN) > 0.98


def test_an_unknown_codec_is_not_called_silence(tmp_path):
    with pytest.raises(InputError, match=r"a\.wav: its audio codec is not supported"):
        read_recording(wav(tmp_path / "a.wav", 16, tag=0x7777))


@settings(max_examples=150)
@given(
    st.sampled_from([16, 36, 64]), st.sampled_from("<>"), st.integers(4, 43), st.integers(0, 255)
)
def test_a_damaged_header_is_read_or_is_one_line(tmp_path_factory, bits, order, place, value):
    path = wav(tmp_path_factory.getbasetemp() / "damaged.wav", bits, order)
    data = bytearray(path.read_bytes()[:2044])
    data[place] = value
    path.write_bytes(data)
    try:
        outcome = str(np.isfinite(read_recording(path)).all())
    except InputError as error:
        outcome = str(error).partition(":")[0]
    assert outcome in {"True", str(path)}


def test_very_quiet_speech_on_one_of_six_channels(tmp_path):
    rows = np.zeros((6, len(CLEAN)), np.float32)
    rows[4] = CLEAN / 1000
    path = write_media(tmp_path / "a.wav", sound=rows, codec="pcm_s24le")
    assert similarity(read_recording(path), CLEAN) > 0.99


def test_the_pieces_of_a_recording_follow_each_other(tmp_path):
    sounds = list(read_sounds(write_media(tmp_path / "a.flac", sound=CLEAN, codec="flac")))
    assert sounds[0].stamp == 0
    for first, second in pairwise(sounds):
        assert second.stamp == pytest.approx(first.stamp + len(first.samples) / SAMPLE_RATE)


@pytest.mark.parametrize(
    ("name", "codec"), [("a.wav", "pcm_s16le"), ("a.flac", "flac"), ("a.mp3", "libmp3lame")]
)
def test_a_recording_that_is_cut_short_is_read_up_to_the_cut(tmp_path, name, codec):
    path = write_media(tmp_path / name, sound=babble(4), codec=codec)
    os.truncate(path, path.stat().st_size * 3 // 4 + 1)
    assert similarity(read_recording(path)[: len(CLEAN)], CLEAN) > 0.95


def test_a_tag_in_an_old_encoding_does_no_harm(tmp_path):
    path = write_media(tmp_path / "a.wav", sound=CLEAN, codec="pcm_s16le")
    assert b"Lavf" in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(b"Lavf", "Zoë ".encode("latin-1")))
    assert similarity(read_recording(path), CLEAN) > 0.99


def test_a_playlist_is_not_followed(tmp_path):
    write_media(tmp_path / "other.wav", sound=CLEAN, codec="pcm_s16le")
    (path := tmp_path / "list.wav").write_text("ffconcat version 1.0\nfile other.wav\n")
    with pytest.raises(InputError, match=r"list\.wav: not a recording"):
        read_recording(path)


@pytest.mark.parametrize("name", ["a.wav", "a.mp3", "a.flac", "a.m4a", "a.opus"])
def test_text_is_not_a_recording(tmp_path, name):
    (path := tmp_path / name).write_text("hello\n" * 500)
    with pytest.raises(InputError, match=name):
        read_recording(path)
