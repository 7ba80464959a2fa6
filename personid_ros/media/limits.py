"""The largest inputs that are taken. Each is well above real use, and checked before decoding."""

from personid_ros.errors import InputError

MAX_PHOTO_PIXELS = 65_000_000
MAX_PHOTO_BYTES = 256 * 2**20
MAX_FRAME_PIXELS = 36_000_000  # 8K video
MAX_RECORDING_SECONDS = 3600
MAX_UNUSUAL_WAV_BYTES = 128 * 2**20  # it is read whole
MAX_CHUNK_SECONDS = 60
MAX_CHANNELS = 64
SAMPLE_RATES = (4_000, 768_000)


def check_size(width: int, height: int, limit: int) -> None:
    """Refuse an image that is empty, or has more than `limit` pixels."""
    if width <= 0 or height <= 0:
        raise InputError(f"the image is empty ({width}x{height})")
    if width * height > limit:
        raise InputError(f"{width}x{height} is over the limit of {limit // 10**6} megapixels")


def check_audio(rate: int, channels: int) -> None:
    """Refuse a sample rate or a number of channels that no microphone has."""
    low, high = SAMPLE_RATES
    if not low <= rate <= high:
        raise InputError(f"the sample rate must be from {low} to {high} Hz, not {rate}")
    if not 1 <= channels <= MAX_CHANNELS:
        raise InputError(f"audio must have from 1 to {MAX_CHANNELS} channels, not {channels}")


def check_length(seconds: float) -> None:
    """Refuse a recording or video that is too long."""
    if seconds > MAX_RECORDING_SECONDS:
        raise InputError(f"it is longer than the limit of {MAX_RECORDING_SECONDS // 60} minutes")
