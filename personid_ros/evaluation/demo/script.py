"""Who comes to the desk, and what the robot should make of them."""

from dataclasses import dataclass

import numpy as np

from personid_ros.evaluation.demo.characters import NEWCOMER, REGULAR, RETURN_LINES, Character
from personid_ros.evaluation.demo.speech import synthesise
from personid_ros.evaluation.simulation.images import Camera, Figure, Look
from personid_ros.evaluation.simulation.jaw import talking
from personid_ros.evaluation.simulation.visits import Visit
from personid_ros.media.audio import NO_SAMPLES
from personid_ros.values import SAMPLE_RATE, TRACK_MEMORY, UserId

# An act ends as soon as it has gone as it should; a slow computer gets this long.
LONGEST_ACT = 40.0


@dataclass(frozen=True)
class Act:
    """Someone in view and talking, or an empty room.

    `statuses` must come in this order, with others allowed between. The receptionist must say
    `reply`, and nobody but `who` may ever be named.
    """

    story: str
    statuses: tuple[str, ...]
    who: Character | None = None
    lines: tuple[str, ...] = ()
    reply: str = ""
    size: int = 160
    place: float = 0.5
    shortest: float = 0.0

    def stage(self) -> Visit:
        """Make what the camera and the microphone get."""
        figures, speech, samples = [], NO_SAMPLES, round(LONGEST_ACT * SAMPLE_RATE)
        if self.who:
            speech = np.resize(synthesise(self.who.voice, self.lines), samples)
            portrait, places = self.who.portrait(), (self.place, self.place)
            acting = talking(portrait, [(0.0, speech)])
            figures.append(Figure(portrait, self.size, 0.0, LONGEST_ACT, places, acting=acting))
        rng = np.random.default_rng(0)
        audio = np.resize(speech, samples)
        audio += rng.normal(0, 0.001, len(audio))
        return Visit(LONGEST_ACT, Camera(figures, Look(), rng), audio)

    def missing(self, beliefs: list[UserId], said: list[str]) -> str:
        """Say what has yet to happen, given the beliefs and the receptionist's lines so far."""
        seen = (belief.status for belief in beliefs)
        for status in self.statuses:
            if status not in seen:
                return f"the status did not become `{status}`"
        if beliefs[-1].status != self.statuses[-1]:
            return f"the status did not stay `{self.statuses[-1]}`"
        if self.reply and not any(line.startswith(f"Robot: {self.reply}") for line in said):
            return f"the receptionist did not say {self.reply!r}"
        return ""

    def misgreets(self, line: str) -> bool:
        """Whether the receptionist's `line` greets someone who is not there."""
        visitor = f"Robot: Hello, {self.who.name}!" if self.who else ""
        return line.startswith("Robot: Hello") and line != visitor

    def misnames(self, belief: UserId) -> bool:
        """Whether `belief` names someone other than the visitor."""
        return self.who is not None and belief.status == "known" and belief.name != self.who.name


ACTS = (
    Act(
        f"{REGULAR.name} comes to the desk.",
        ("known",),
        REGULAR,
        REGULAR.lines,
        f"Hello, {REGULAR.name}!",
        shortest=3.5,
    ),
    Act("She leaves.", ("nobody",), shortest=2.5),
    Act(
        "A stranger comes, and the receptionist gets to know her.",
        ("unknown", "known"),
        NEWCOMER,
        NEWCOMER.lines,
        f"I will remember you, {NEWCOMER.name.split()[0]}.",
        place=0.4,
    ),
    # For long enough that her return is a new encounter.
    Act("She leaves too.", ("nobody",), shortest=TRACK_MEMORY + 2.5),
    Act(
        "She comes back, and does not say her name.",
        ("known",),
        NEWCOMER,
        RETURN_LINES,
        f"Hello, {NEWCOMER.name}!",
        size=130,
        place=0.65,
        shortest=3.5,
    ),
)
