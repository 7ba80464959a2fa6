"""The `ros4hri` node: the graph's beliefs in the terms of REP-155."""

import time
from collections.abc import Collection
from typing import Any, NamedTuple

from std_msgs.msg import Bool

from personid_ros import topics
from personid_ros.core.parameter import Options
from personid_ros.errors import PersonIdError
from personid_ros.nodes.base.managed import ManagedNode
from personid_ros.nodes.transport.convert import to_header
from personid_ros.nodes.transport.poses import Frames
from personid_ros.topics import Message
from personid_ros.values import People, UserId

_DEPTH = 10
# `people` comes at least once a second, so this much silence means that `user_model` has died.
_SILENCE = 2.0
_REPEAT_PERIOD = 1.0


class _Link(NamedTuple):
    id1: str
    type1: str
    id2: str
    type2: str


class Ros4HriNode(ManagedNode):
    """Publishes tracked faces and voices, their frames and matches, and retracts what ends.

    Only a person who is `known` is matched. `/humans/persons` and its frames are left to a
    person manager.
    """

    def configure(self, _options: Options) -> None:
        """Find the messages."""
        try:
            from hri_msgs import msg
        except ImportError as error:
            raise PersonIdError("ros4hri needs the package hri_msgs, which is missing") from error
        self._hri = msg

    def activate(self) -> None:
        """Follow the beliefs."""
        self._humans: dict[str, Any] = {}
        self._links: dict[_Link, float] = {}
        self._frames = Frames(self)
        self._heard_at = self._repeated_at = time.monotonic()
        self.while_active.callback(self._withdraw, ())
        self.while_active.callback(lambda: self._update(People(self.now())))
        self._publisher("candidate_matches", self._hri.IdsMatch)
        self._update(People(self.now()))
        self.listen(topics.PEOPLE, self._receive)
        self.add_chore(self._expire)

    def _receive(self, message: Message) -> None:
        self._update(message.value)

    def _expire(self) -> None:
        if time.monotonic() - self._heard_at > _SILENCE:
            self._update(People(self.now()))

    def _update(self, people: People) -> None:
        self._heard_at = time.monotonic()
        header, hri = to_header(people.stamp, people.frame_id), self._hri
        present = [belief.presence for belief in people.people]
        faces = {each.face_track: each.box for each in present if each.face_track}
        voices = {each.voice_track: each.speaking for each in present if each.voice_track}
        news = {
            "faces/tracked": hri.IdsList(header=header, ids=list(faces)),
            "voices/tracked": hri.IdsList(header=header, ids=list(voices)),
            **{f"voices/{track}/is_speaking": Bool(data=now) for track, now in voices.items()},
        }
        for track, box in faces.items():
            edges = (box.x, box.y, box.x + box.width, box.y + box.height)
            xmin, ymin, xmax, ymax = (min(max(edge, 0.0), 1.0) for edge in edges)
            news[f"faces/{track}/roi"] = hri.NormalizedRegionOfInterest2D(
                header=header, xmin=xmin, ymin=ymin, xmax=xmax, ymax=ymax, c=1.0
            )
        for name, message in news.items():
            self._publisher(name, type(message)).publish(message)
        frames = (
            (f"{kind}_{track}", each.position)
            for each in present
            for kind, track in (("face", each.face_track), ("voice", each.voice_track))
            if track
        )
        self._frames.send(people, frames)
        self._withdraw([*news, "candidate_matches"])
        self._match({link: p for belief in people.people for link, p in _links(belief).items()})

    def _match(self, links: dict[_Link, float]) -> None:
        # Links are repeated for a person manager that starts late.
        repeat = time.monotonic() - self._repeated_at > _REPEAT_PERIOD
        if repeat:
            self._repeated_at = time.monotonic()
        ended = dict.fromkeys(self._links.keys() - links.keys(), 0.0)
        fresh = {link: p for link, p in links.items() if repeat or link not in self._links}
        kind = self._hri.IdsMatch
        for link, confidence in (ended | fresh).items():
            self._humans["candidate_matches"].publish(
                kind(
                    id1=link.id1,
                    id1_type=getattr(kind, link.type1),
                    id2=link.id2,
                    id2_type=getattr(kind, link.type2),
                    confidence=confidence,
                )
            )
        self._links = links

    def _publisher(self, name: str, kind: Any) -> Any:
        if name not in self._humans:
            self._humans[name] = self.create_publisher(kind, f"/humans/{name}", _DEPTH)
        return self._humans[name]

    def _withdraw(self, kept: Collection[str]) -> None:
        for name in self._humans.keys() - set(kept):
            self.destroy_publisher(self._humans.pop(name))


def _links(belief: UserId) -> dict[_Link, float]:
    face, voice = belief.presence.face_track, belief.presence.voice_track
    certainty = belief.presence.voice_certainty if face else 1.0
    links = {
        _Link(face, "FACE", belief.person_id, "PERSON"): belief.probability,
        _Link(voice, "VOICE", belief.person_id, "PERSON"): belief.probability * certainty,
        _Link(face, "FACE", voice, "VOICE"): certainty,
    }
    return {link: p for link, p in links.items() if link.id1 and link.id2 and p > 0}
