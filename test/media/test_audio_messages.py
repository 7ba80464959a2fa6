from types import SimpleNamespace as Fields

import numpy as np
import pytest
from media_files import babble, similarity, write_media

from personid_ros.errors import InputError
from personid_ros.media.audio import to_int16
from personid_ros.media.messages import AudioDecoder
from personid_ros.media.options import AudioOptions

CLEAN = babble()


def decode(messages, info=None):
    decoder = AudioDecoder()
    if info:
        decoder.describe(info)
    return np.concatenate([decoder.decode(message) for message in messages])


def chunks(data, size):
    return [Fields(data=data[start : start + size]) for start in range(0, len(data), size)]


def info(coding="wave", sample_format="S16LE", rate=16_000, channels=1):
    return Fields(
        coding_format=coding, sample_format=sample_format, sample_rate=rate, channels=channels
    )


def test_nao_has_four_channels_at_48_khz():
    data = np.repeat(to_int16(babble(rate=48_000)), 4)
    messages = [
        Fields(frequency=48_000, channel_map=b"\x03\x05\x00\x02", data=chunk.data)
        for chunk in chunks(data, 4 * 4096)
    ]
    assert similarity(decode(messages), CLEAN) > 0.99


@pytest.mark.parametrize(
    ("number", "kind", "scale", "centre"),
    [
        (1, "float32", 1, 0),
        (2, "int32", 2**31, 0),
        (8, "int16", 2**15, 0),
        (16, "int8", 128, 0),
        (32, "uint8", 128, 128),
    ],
)
def test_typed_arrays(number, kind, scale, centre):
    data = Fields(**{f"{kind}_data": (CLEAN * scale + centre).astype(kind)})
    audio = Fields(audio_data=data, info=Fields(format=number, channels=1, rate=16_000))
    np.testing.assert_allclose(decode([Fields(audio=audio)]), CLEAN, atol=0.01)


@pytest.mark.parametrize("sample_format", ["S16LE", "S16BE", "S24LE", "S24BE", "F32LE", "U8"])
def test_described_bytes(sample_format):
    wide = (CLEAN * 2**31).astype("<i4").view(np.uint8).reshape(-1, 4)
    data = {
        "S16LE": wide[:, 2:],
        "S16BE": wide[:, :1:-1],
        "S24LE": wide[:, 1:],
        "S24BE": wide[:, :0:-1],
        "F32LE": CLEAN,
        "U8": (CLEAN * 128 + 128).astype(np.uint8),
    }[sample_format].tobytes()
    samples = decode(chunks(data, 1200), info(sample_format=sample_format))
    np.testing.assert_allclose(samples, CLEAN, atol=0.01)


@pytest.mark.parametrize("described", [None, info("mp3")])
@pytest.mark.parametrize(("rate", "size"), [(16_000, 576), (44_100, 101), (48_000, 20_000)])
def test_mp3_cut_anywhere_and_joined_late(tmp_path, described, rate, size):
    sound = np.concatenate([np.zeros(8000, np.float32), CLEAN])
    data = write_media(tmp_path / "a.mp3", sound=sound, codec="libmp3lame", rate=rate).read_bytes()
    assert similarity(decode(chunks(data[777:], size), described), CLEAN) > 0.97


@pytest.mark.parametrize("level", [0.0003, 0.003, 0.03, 0.5])
def test_undescribed_samples_are_refused_and_never_read_as_noise(level):
    noise = np.random.default_rng(0).normal(0, level, 160_000).astype(np.float32)
    decoder, refusals = AudioDecoder(), []
    for message in chunks(to_int16(noise).tobytes(), 320):
        try:
            assert not decoder.decode(message).size
        except InputError as error:  # noqa: PERF203
            refusals.append(str(error))
    assert len(refusals) > 900
    assert "set audio_format" in refusals[0]
    decoder.describe(info())
    np.testing.assert_allclose(decoder.decode(Fields(data=to_int16(CLEAN))), CLEAN, atol=1e-4)


@pytest.mark.parametrize(
    ("described", "cause"),
    [
        (info(), "641 bytes are not whole S16LE samples"),
        (info("flac"), "format:=wave"),
        (info(sample_format="S20LE"), "sample_format:=S16LE"),
    ],
)
def test_bytes_that_cannot_be_read_name_the_setting_to_change(described, cause):
    with pytest.raises(InputError, match=cause):
        decode([Fields(data=bytes(641))], described)


@pytest.mark.parametrize("typed", ["S16LE,16000,1", " s16le, 16000 ", "S16LE:16000:1"])
def test_audio_format_describes_bare_samples_until_the_driver_does(typed):
    decoder = AudioDecoder(AudioOptions(audio_format=typed))
    np.testing.assert_allclose(decoder.decode(Fields(data=to_int16(CLEAN))), CLEAN, atol=1e-4)
    decoder.describe(info(sample_format="F32LE"))
    np.testing.assert_array_equal(decoder.decode(Fields(data=CLEAN)), CLEAN)


@pytest.mark.parametrize(
    ("typed", "cause"),
    [("wave", "such as S16LE,16000,1"), ("S16LE", "a rate"), ("S16LE,16,1", "sample rate")],
)
def test_a_wrong_audio_format_is_refused_at_once(typed, cause):
    with pytest.raises(InputError, match=cause):
        AudioOptions(audio_format=typed)


def test_audio_channel_overrides_the_choice():
    message = Fields(data=to_int16(np.stack([CLEAN, 0 * CLEAN + 0.25], axis=1)).tobytes())
    assert set(AudioDecoder(AudioOptions("S16LE,16000,2", 1)).decode(message)) == {0.25}
    with pytest.raises(InputError, match="audio_channel is 2, but the last is 1"):
        AudioDecoder(AudioOptions("S16LE,16000,2", 2)).decode(message)
