"""What each layer said during a visit, against what was true."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import cast

from personid_ros import topics
from personid_ros.belief.options import UserModelOptions
from personid_ros.core.parameter import Options
from personid_ros.fusion.options import MultimodalOptions
from personid_ros.graph.wiring import MULTIMODAL_FUSION, USER_MODEL
from personid_ros.scoring.methods import LAYERS as LIST_LAYERS
from personid_ros.scoring.open_set import stranger_probability
from personid_ros.topics import Message
from personid_ros.values import NBest, Presence, UserId

LAYERS = (*LIST_LAYERS, topics.USER.name)
_PAPER_THRESHOLD = 0.3


@dataclass(frozen=True)
class Truth:
    """Who the user is from `start` on: a person's ID, or empty for a stranger.

    Until `settled`, the user may still be the `other` person, if the plot has one. `owners` says
    whose face or voice the user has at a time: a name is wrong only on someone else's.
    """

    person_id: str
    start: float = 0.0
    settled: float = float("-inf")
    other: str = ""
    owners: Callable[[float, Presence], Collection[str]] | None = None


@dataclass(frozen=True)
class Answer:
    """One message of a layer: its likeliest person, how sure it is, and what it concludes."""

    time: float
    track: str
    best: str
    confidence: float
    status: str
    owners: Collection[str] | None = None


@dataclass
class Outcome:
    """One visit as one layer saw it. `guesses` holds each answer's confidence and verdict."""

    stranger: bool
    answered: bool
    right_at_end: bool = False
    wrong_name: bool = False
    named_after: float | None = None
    guesses: list[tuple[float, bool]] = field(default_factory=list)


@dataclass(frozen=True)
class Result:
    """Every layer's outcome of one visit, with a store of this many people."""

    store: int
    layers: Mapping[str, Outcome]


Results = dict[tuple[str, str], list[Result]]  # by method and condition


def outcomes(
    published: Iterable[tuple[float, Message]], truth: Truth, options: Mapping[str, Options]
) -> dict[str, Outcome]:
    """Judge one visit. With two people in it, a list counts only if it is about the final user."""
    answers: dict[str, list[Answer]] = {layer: [] for layer in LAYERS}
    users: tuple[str, ...] = ()
    repeats = set()
    for time, (topic, value) in published:
        if topic is topics.USER:
            answers[topic.name].append(_of_user(time, value, truth))
        elif topic is topics.SCENE:
            meant = (p for p in value.people if p.track == value.user and _is_meant(time, p, truth))
            users = next(((p.track, p.voice_track) for p in meant), ())
        elif (
            topic.name in answers and (key := (topic, value.track, value.hypotheses)) not in repeats
        ):
            repeats.add(key)
            answers[topic.name].append(_of_list(time, value, options))
    if truth.settled > truth.start:
        for layer in LIST_LAYERS:
            answers[layer] = [answer for answer in answers[layer] if answer.track in users]
    return {layer: _judge(answers[layer], truth) for layer in LAYERS}


def _is_meant(time: float, presence: Presence, truth: Truth) -> bool:
    return not (truth.owners and truth.person_id) or truth.person_id in truth.owners(time, presence)


def _of_user(time: float, user: UserId, truth: Truth) -> Answer:
    best = user.person_id or (user.hypotheses[0].person_id if user.hypotheses else "")
    owners = truth.owners(time, user.presence) if truth.owners else None
    return Answer(time, user.presence.track, best, user.probability, user.status, owners)


def _of_list(time: float, nbest: NBest, options: Mapping[str, Options]) -> Answer:
    """A list names someone as `user_model` would, or by the fusion paper's one threshold."""
    status = "known" if nbest.confidence >= _PAPER_THRESHOLD else "unknown"
    if cast("MultimodalOptions", options[MULTIMODAL_FUSION.name]).method == "default":
        model = cast("UserModelOptions", options[USER_MODEL.name])
        if nbest.confidence >= model.known_threshold:
            status = "known"
        else:
            status = (
                "unknown" if stranger_probability(nbest) >= model.unknown_threshold else "unsure"
            )
    best = nbest.hypotheses[0].person_id if nbest.hypotheses else ""
    return Answer(time, nbest.track, best, nbest.confidence, status)


def _judge(answers: list[Answer], truth: Truth) -> Outcome:
    outcome = Outcome(stranger=not truth.person_id, answered=bool(answers))
    for answer in answers:
        owners = (truth.person_id,) if answer.owners is None else answer.owners
        true = bool(answer.best) and answer.best in owners
        right = true and answer.best == truth.person_id
        if answer.time >= truth.settled and answer.best:
            outcome.guesses.append((answer.confidence, true))
        if answer.status == "known":
            excused = answer.best == truth.other and answer.time < truth.settled
            excused &= answer.owners is None
            outcome.wrong_name |= not (true or excused)
            if right and outcome.named_after is None:
                outcome.named_after = max(answer.time - truth.start, 0.0)
        expected = "unknown" if outcome.stranger else "known"
        outcome.right_at_end = answer.status == expected and (right or outcome.stranger)
    return outcome
