"""A microphone array in free space."""

import numpy as np

# A ReSpeaker that lies flat, in the camera's optical frame.
SQUARE = 0.02285 * np.array([[1, 0, 1], [-1, 0, 1], [-1, 0, -1], [1, 0, -1]])


def heard_from(samples, degrees, microphones=SQUARE):
    """A column for each microphone, of a sound 1.5 m away and so many degrees to the right."""
    mouth = 1.5 * np.array([np.sin(np.radians(degrees)), 0, np.cos(np.radians(degrees))])
    delays = (np.linalg.norm(mouth - microphones, axis=1) - 1.5) / 343
    shifts = np.exp(-2j * np.pi * np.fft.rfftfreq(len(samples), 1 / 16_000)[:, None] * delays)
    channels = np.fft.irfft(np.fft.rfft(samples)[:, None] * shifts, len(samples), axis=0)
    return (channels + np.random.default_rng(0).normal(0, 3e-4, channels.shape)).astype(np.float32)
