"""Judges who was said to speak in a conversation, and who was the user, against the script."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy.optimize import linear_sum_assignment

from personid_ros import topics
from personid_ros.evaluation.simulation.clips import Talker
from personid_ros.evaluation.simulation.conversations import Conversation, Cue
from personid_ros.topics import Message
from personid_ros.values import SURELY_SPOKE, UserId, Utterance

_HAS_A_PART = 0.25  # of an utterance, for someone to have said it
_STEP, _COLLAR = 0.01, 0.25


@dataclass
class SpeakerOutcome:
    """One conversation. The lists have an item for each utterance that they apply to."""

    user_misnamed: bool = False
    user_follows: list[bool] = field(default_factory=list)  # at the end, if the speaker is in view
    misnamed: list[bool] = field(default_factory=list)  # in any revision
    guesses: list[tuple[float, bool]] = field(default_factory=list)
    sure: list[bool] = field(default_factory=list)  # for a speaker in view
    named: list[bool] = field(default_factory=list)  # for an enrolled speaker
    delays: list[float] = field(default_factory=list)
    diarisation: tuple[float, float] = (0.0, 0.0)  # seconds of error, and of speech


def judge(
    published: Iterable[tuple[float, Message]], script: Conversation, enrolled: Collection[str]
) -> SpeakerOutcome:
    """A person's ID is their talker's name. Utterances count as last revised."""
    outcome, user = SpeakerOutcome(), UserId(0.0)
    revisions: dict[str, list[tuple[float, Utterance]]] = {}
    voices = {cue.talker for cue in (*script.cues, *script.television)}
    for time, (topic, value) in published:
        if topic is topics.USER:
            user = value
            owners = [script.at(user.presence.box)] if user.presence.face_track else voices
            outcome.user_misnamed |= _misnames(user, owners)
        elif topic is topics.UTTERANCES:
            revisions.setdefault(value.id, []).append((time, value))
    if (last := max(script.cues, key=lambda cue: cue.end).talker) in script.places:
        outcome.user_follows = [_is_from(user, [last], script)]
    for versions in revisions.values():
        time, utterance = versions[0][0], versions[-1][1]
        cues = _spoken_in(utterance, script.cues)
        speakers = [cue.talker for cue in cues or _spoken_in(utterance, script.television, 0.0)]
        right = _is_from(utterance.speaker, speakers, script)
        outcome.misnamed.append(any(_misnames(one.speaker, speakers) for _, one in versions))
        outcome.guesses.append((utterance.certainty, right))
        if cues and set(speakers) <= script.places.keys():
            outcome.sure.append(right and utterance.certainty >= SURELY_SPOKE)
        if cues and all(one.name in enrolled for one in speakers):
            outcome.named.append(utterance.speaker.person_id in {one.name for one in speakers})
        outcome.delays.append(time - versions[0][1].stamp)
    final = [versions[-1][1] for versions in revisions.values()]
    outcome.diarisation = diarisation_error(
        [(cue.start, cue.end, cue.talker.name) for cue in (*script.cues, *script.television)],
        [(one.start, one.stamp, one.speaker.presence.track) for one in final],
    )
    return outcome


def diarisation_error(
    reference: Sequence[tuple[float, float, str]], answer: Sequence[tuple[float, float, str]]
) -> tuple[float, float]:
    """Seconds of missed, false and confused speech, and of speech, outside a collar at edges."""
    times = np.arange(_STEP / 2, max(end for _, end, _ in [*reference, *answer]), _STEP)
    edges = np.array([edge for start, end, _ in reference for edge in (start, end)])
    times = times[np.abs(times[:, None] - edges).min(axis=1) > _COLLAR]

    def activity(spans: Sequence[tuple[float, float, str]]) -> np.typing.NDArray[np.int_]:
        labels = sorted({label for _, _, label in spans})
        active = np.zeros((len(labels), len(times)), int)
        for start, end, label in spans:
            active[labels.index(label)] |= (start <= times) & (times < end)
        return active

    true, said = activity(reference), activity(answer)
    shared = true @ said.T
    right = shared[linear_sum_assignment(-shared)].sum()
    error = np.maximum(true.sum(axis=0), said.sum(axis=0)).sum() - right
    return round(float(error * _STEP), 2), round(float(true.sum() * _STEP), 2)


def _spoken_in(utterance: Utterance, cues: Sequence[Cue], part: float = _HAS_A_PART) -> list[Cue]:
    length = utterance.stamp - utterance.start
    overlaps = (min(cue.end, utterance.stamp) - max(cue.start, utterance.start) for cue in cues)
    return [
        cue
        for cue, overlap in zip(cues, overlaps, strict=True)
        if overlap > min(part * length, cue.line.seconds / 2)
    ]


def _is_from(person: UserId, speakers: Sequence[Talker], script: Conversation) -> bool:
    if person.presence.face_track:
        return script.at(person.presence.box) in speakers
    return not speakers or any(one not in script.places for one in speakers)


def _misnames(person: UserId, owners: Iterable[Talker]) -> bool:
    return person.status == "known" and person.person_id not in {one.name for one in owners}
