"""When a voice track ends."""

from personid_ros.fusion.inference import Inference
from personid_ros.fusion.scene_state import SceneState

_MOST_VOICES = 6


def spent_voices(scene: SceneState, inference: Inference, timeout: float, now: float) -> list[str]:
    """Those whose face has left, those silent off camera for `timeout`, and any too many."""
    last = {voice: speeches[-1].turn for voice, speeches in scene.voices().items()}
    owners = {voice: inference.owner(voice)[0] for voice in inference.voices if voice in last}
    newest = sorted(owners, key=lambda voice: last[voice].stamp)
    spoke = {owners[voice]: last[voice].stamp for voice in newest}

    def has_ended(voice: str) -> bool:
        if face := scene.faces.get(owners[voice]):
            return not face.present and last[voice].finished
        return now - spoke[owners[voice]] > timeout

    return [voice for voice in owners if has_ended(voice) or voice in newest[:-_MOST_VOICES]]
