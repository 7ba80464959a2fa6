"""Converts a driver's stamps to the graph's clock, and corrects those that are implausible."""

from personid_ros.values import SAMPLE_RATE, Floats, Sound

# All in seconds.
_EARLY = 0.5  # a plausible stamp is at most this far ahead of the clock,
_LATE = 1.0  # and at most this far behind it
# Frames get a second more, as usb_cam 0.8.1's stamps have a random offset of up to that much.
# Fusion estimates such an offset, so it must be left constant.
_FRAME_EARLY, _FRAME_LATE = 1.1, 1.5
_LONGEST_BACKLOG = 10.0  # a longer delay means that the driver has another clock
_CATCH_UP_WAIT = 1.0  # for how long a late input is watched, to see whether it catches up
_STEADY = 0.2  # a delay that changes by less during that wait is constant, so not a backlog
_STAMP_JITTER = 0.2  # resampling 8 kHz alone holds back up to 0.12 s
_ARRIVAL_JITTER = 0.5  # the same tolerance, for audio without stamps
_OLDEST_EVENT = 60.0  # a dialogue event with an older stamp gets its time of arrival


def place_event(stamp: float, now: float, *offsets: float) -> float:
    """Return the time of a dialogue event, which may well be about speech of a while ago.

    `offsets` are those of the sensors' timelines, whose clock the event may share.
    """
    times = [stamp + offset for offset in (0.0, *offsets) if stamp > 0]
    return max((time for time in times if -_EARLY <= now - time <= _OLDEST_EVENT), default=now)


class Timeline:
    """The stamps of one topic. `now` is the node's clock, or the time at which a bag recorded.

    Plausible stamps are kept. A missing or repeated stamp is replaced by `now`. Stamps from
    another clock are shifted by a constant `offset`, which keeps their spacing.

    >>> timeline = Timeline()
    >>> timeline.place(99.9, now=100.0), timeline.place(7.0, now=101.0)
    (99.9, 101.0)
    """

    _latest: float

    def __init__(self) -> None:
        """Start a timeline for one topic."""
        self._restart()

    def place(self, stamp: float, now: float) -> float:
        """Return the time of a frame. It goes back only when the clock does."""
        placed = self._translate(stamp, now, 0.0, _FRAME_EARLY, _FRAME_LATE)
        self._latest = max(self._latest, now if placed is None else placed)
        return self._latest

    def place_sound(
        self, samples: Floats, stamp: float, now: float, channels: Floats | None = None
    ) -> Sound:
        """Stamp a chunk of audio, which follows the last one exactly unless there was a gap.

        Pass empty chunks too: a decoder that holds samples back gives them out later. Audio that
        has run ahead of the clock is stepped back, at most once in two seconds.
        """
        duration = len(samples) / SAMPLE_RATE
        placed = self._translate(stamp, now, duration, _EARLY, _LATE + duration)
        jitter = _ARRIVAL_JITTER if placed is None else _STAMP_JITTER
        placed = now - duration if placed is None else placed
        if placed > self._latest - jitter - duration:
            self._in_step_at = now
        if placed > self._latest + jitter or now > self._in_step_at + 2 * _CATCH_UP_WAIT:
            self._latest, self._in_step_at = placed, now
        sound = Sound(self._latest, samples, channels)
        self._latest += duration
        return sound

    def _restart(self) -> None:
        self._now = self._latest = self._in_step_at = float("-inf")
        self._stamp: float | None = None
        self.offset = 0.0
        self._late: tuple[float, float] | None = None  # since when, and by how much

    def _translate(
        self, stamp: float, now: float, duration: float, early: float, late: float
    ) -> float | None:
        if now < self._now - _EARLY:
            self._restart()
        previous, self._stamp, self._now = self._stamp, stamp, now
        if stamp == previous or stamp <= 0 < now - _LATE:
            return None
        lag = now - stamp - self.offset
        if lag <= late:
            self._late = None
            wrong = lag < -early
        elif previous is None or previous <= 0:
            wrong = lag > _LONGEST_BACKLOG or self._stays_late(now, lag)
        else:
            wrong = stamp < previous - _EARLY or self._stays_late(now, lag)
        if wrong:
            sane = -early <= now - stamp <= late
            self.offset, self._late = 0.0 if sane else now - duration - stamp, None
        return stamp + self.offset

    def _stays_late(self, now: float, lag: float) -> bool:
        """Whether the delay is a clock offset, and not a backlog that grows or drains."""
        since, before = self._late = self._late or (now, lag)
        if now - since < _CATCH_UP_WAIT:
            return False
        self._late = (now, lag)
        return lag > before - _STEADY and (lag < before + _STEADY or lag > _LONGEST_BACKLOG)
