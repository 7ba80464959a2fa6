"""The conditions under which `personid evaluate` stages visits."""

from dataclasses import dataclass, replace
from typing import Literal

from personid_ros.evaluation.simulation.audio import Acoustics
from personid_ros.evaluation.simulation.faults import Fault
from personid_ros.evaluation.simulation.images import Look
from personid_ros.values import MODALITIES, Modality

Plot = Literal["alone", "swap", "crossing", "bystander", "off_camera"]
_GOOD, _QUIET = Look(), Acoustics()


@dataclass(frozen=True)
class Condition:
    """A kind of visit. A `look` or `acoustics` of None turns that sensor off.

    Lips never move, unless `jaw` simulates the visitor's. A sensor's `fault` harms enrolment too.
    """

    look: Look | None = _GOOD
    acoustics: Acoustics | None = _QUIET
    seconds: float = 6.0
    enrolled: tuple[Modality, ...] = MODALITIES
    plot: Plot = "alone"
    jaw: bool = False


_POOR = Look(sizes=(35, 60), light=0.4, blur=1.0, grain=4.0)
_NOISY = Acoustics(snr=(0, 10), reverberant=True)
_SHORT = (0.5, 1.0)
_GROUP = Look(sizes=(90, 130))


def _faulty_camera(kind: str, strength: float = 0.5) -> Condition:
    return Condition(Look(sizes=(100, 130), fault=Fault(kind, strength)), None, 2.0, ("face",))


def _faulty_microphone(kind: str, strength: float = 0.5) -> Condition:
    return Condition(None, Acoustics(fault=Fault(kind, strength)), enrolled=("voice",))


CONDITIONS = {
    "clean": Condition(),
    "poor-image": Condition(_POOR),
    "side-light": Condition(Look(side_light=True)),
    "covered": Condition(Look(covered=True)),
    "noisy-room": Condition(acoustics=_NOISY),
    "short-turns": Condition(acoustics=Acoustics(turn=_SHORT)),
    "both-degraded": Condition(_POOR, _NOISY),
    "everything": Condition(
        replace(_POOR, side_light=True, covered=True), replace(_NOISY, turn=_SHORT), 9.0
    ),
    "face-only": Condition(acoustics=None, seconds=2.0),
    "voice-only": Condition(look=None),
    "enrolled-by-face": Condition(enrolled=("face",)),
    "enrolled-by-voice": Condition(enrolled=("voice",)),
    "enrolled-by-voice-jaw": Condition(enrolled=("voice",), jaw=True),
    "swap": Condition(plot="swap"),
    "crossing": Condition(_GROUP, plot="crossing"),
    "bystander": Condition(_GROUP, plot="bystander"),
    "crossing-jaw": Condition(_GROUP, plot="crossing", jaw=True),
    "bystander-jaw": Condition(_GROUP, plot="bystander", jaw=True),
    "off-camera": Condition(plot="off_camera"),
    "off-camera-noisy": Condition(acoustics=_NOISY, plot="off_camera"),
    "off-camera-short": Condition(acoustics=Acoustics(turn=_SHORT), plot="off_camera"),
    "off-camera-far": Condition(_POOR, _NOISY, plot="off_camera"),
    "matched-blur": _faulty_camera("blur", 0.7),
    "matched-upside-down": _faulty_camera("upside-down"),
    "matched-telephone": _faulty_microphone("telephone"),
    "matched-clipping": _faulty_microphone("clipping", 0.7),
    # The faults from here on are `UNFITTED`.
    "matched-overexposure": _faulty_camera("overexposure", 0.1),
    "matched-interference": _faulty_camera("interference", 0.1),
    "matched-flutter": _faulty_microphone("flutter"),
    "matched-crossover": _faulty_microphone("crossover"),
}
