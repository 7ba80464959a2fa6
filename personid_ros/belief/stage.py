"""The `user_model` stage: a belief about everyone present, and about the user."""

from collections import deque
from collections.abc import Collection, Iterable
from dataclasses import replace
from math import inf

from personid_ros import topics
from personid_ros.belief.addressing import Addressing
from personid_ros.belief.belief import Belief, Prior
from personid_ros.belief.checks import check_list, checked_event
from personid_ros.belief.encounter import NAMES_ONLY, Encounter
from personid_ros.belief.name_events import lacks_subject
from personid_ros.belief.names import Match, Name
from personid_ros.belief.options import UserModelOptions
from personid_ros.belief.publish_throttle import PublishThrottle
from personid_ros.belief.roster import Roster
from personid_ros.belief.transcript import Transcript
from personid_ros.belief.visitors import VisitorMemory
from personid_ros.errors import InputError
from personid_ros.topics import Message
from personid_ros.values import (
    TRACK_MEMORY,
    Attribution,
    DialogueEvent,
    Gallery,
    NBest,
    People,
    Person,
    Reset,
    Scene,
    Turn,
    UserId,
)

SCENE_TIMEOUT = 1.0
# A stamp up to this much older than the last came out of order; beyond that, time has jumped.
_OUT_OF_ORDER = 2.0
# How long the other stages may go on reporting a track after `end`.
_RESET_DELAY = 0.5
_EMPTY = Scene(0.0)


class UserModel:
    """Keeps an encounter for each track, and names the speaker of each utterance."""

    def __init__(self, options: UserModelOptions) -> None:
        """Start with nobody enrolled and nobody present."""
        self._options = options
        self._prior = Prior(Roster(), options)
        self._encounters: dict[str, Encounter] = {}
        self._visitors = VisitorMemory()
        self._forget_speech()
        self._own_resets: deque[float] = deque(maxlen=8)
        self._ended: dict[str, float] = {}
        self._scene, self._frame_id = _EMPTY, ""
        self._scene_at = self._now = self._stamp = -inf
        self._user_throttle, self._people_throttle = PublishThrottle(), PublishThrottle()

    def on_gallery(self, gallery: Gallery) -> list[Message]:
        """Weigh all evidence anew, and drop what was said of anyone who has been forgotten."""
        earlier = self._prior.roster
        roster = earlier if gallery.people == earlier.people else Roster(gallery.people, earlier)
        self._prior = Prior(roster, self._options, gallery.revision)
        gone = [person for person in earlier.people if person.person_id not in roster.index]
        if gone:
            self._addressing.close()
            self._visitors.clear()
            self._transcript.entries.clear()
        for encounter in self._encounters.values():
            encounter.belief.take(lambda event: any(_is_about(event, person) for person in gone))
            encounter.belief.rebase(self._prior)
        return self._publish(self._now) if self._present() else []

    def on_list(self, nbest: NBest) -> list[Message]:
        """Replace a track's multimodal evidence."""
        check_list(nbest)
        self._now = max(self._now, nbest.stamp)
        if nbest.track in self._ended:
            return []
        belief = self._encounter(nbest.track).belief
        if belief.nbest.track and 0 < belief.nbest.stamp - nbest.stamp < _OUT_OF_ORDER:
            return []
        belief.see(nbest)
        return self._publish(nbest.stamp) if nbest.track in self._present() else []

    def on_scene(self, scene: Scene) -> list[Message]:
        """Follow who is present, and which of them is the user."""
        self._scene_at = self._now = max(self._now, scene.stamp)
        self._set_scene(scene, without=self._ended)
        self._frame_id = scene.frame_id
        if scene.people:
            self._visitors.seconds = scene.visitor_memory
        for presence in self._scene.people:
            encounter = self._encounter(presence.track)
            encounter.presence, encounter.last_seen = presence, self._now
            encounter.frame_id = scene.frame_id
            voice = presence.voice_track
            if voice in self._encounters and voice not in self._present():
                encounter.absorb(self._encounters[voice])
                self._addressing.rename(self._encounters.pop(voice), encounter)
        self._addressing.users.note(scene.stamp, self._scene.user)
        left = self._close([NAMES_ONLY], scene.stamp) if self._scene.people else []
        return left + self._publish(scene.stamp)

    def on_turn(self, turn: Turn) -> list[Message]:
        """Note speech, so that an event about it can wait for its speaker."""
        self._addressing.overhear(turn)
        return []

    def on_attribution(self, source: Attribution) -> list[Message]:
        """Take the source of an utterance, or its revision."""
        if not 0 <= source.certainty <= 1:
            raise InputError(f"an utterance's certainty must be 0 to 1, not {source.certainty}")
        self._now = max(self._now, source.stamp)
        if source.track in self._ended:
            return []
        self._transcript.attribute(source, self._encounter(source.track) if source.track else None)
        return self._publish(source.stamp)

    def on_dialogue(self, event: DialogueEvent) -> list[Message]:
        """Add a sentence, a name, a confirmation or a rejection, or end the encounter."""
        event = checked_event(event)
        now = self._now = max(self._now, event.stamp)
        if event.kind == "end":
            return self._end()
        if event.track:
            event = replace(event, track=self._addressed(event.track))
        if event.kind == "focus":
            return []
        addressing = self._addressing
        spoken = addressing.awaits_speech(event.stamp, now) or addressing.follows_speech(event)
        if event.track or not spoken:
            track = event.track or addressing.users.at(event.stamp)
            if track in ("", NAMES_ONLY) and not self._scene.people:
                self._encounter(track := NAMES_ONLY).last_seen = now
            if track not in self._encounters:
                raise InputError(
                    "nobody still here spoke, or was the user at a dialogue event's stamp"
                )
            if lacks_subject(event, self._encounters[track].belief.user):
                raise InputError(f"a {event.kind} event needs a name or a person_id")
        addressing.add(event, now)
        return self._publish(event.stamp)

    def on_reset(self, reset: Reset) -> list[Message]:
        """End the named encounters, or all."""
        if reset.tracks:
            self._set_scene(self._scene, without=reset.tracks)
            self._addressing.users.note(reset.stamp, self._scene.user)
            return self._close(reset.tracks, reset.stamp) + self._publish(reset.stamp)
        # The reset that `end` published comes back later, when the next dialogue may have begun.
        if echoes := [stamp for stamp in self._own_resets if abs(stamp - reset.stamp) < 1e-5]:
            self._own_resets.remove(echoes[0])
            return []
        self._ended.clear()
        self._now = reset.stamp
        published = self._close_all(reset.stamp, keep_faces=reset.keep_faces)
        self._now = self._stamp = -inf
        if not reset.keep_faces:
            self._visitors.clear()
        return published

    def tick(self, now: float) -> list[Message]:
        """Let absent people go, and repeat the answer if it has not been published lately."""
        self._now = now
        if self._stamp > now + _OUT_OF_ORDER:
            self._stamp = now
        if self._scene.people and _has_passed(SCENE_TIMEOUT, self._scene_at, now):
            self._scene = _EMPTY
            self._addressing.users.note(now, "")
        self._transcript.expire(now)
        self._visitors.expire(now)
        for track, stamp in list(self._ended.items()):
            if _has_passed(_RESET_DELAY, stamp, now):
                del self._ended[track]
        timeouts = {NAMES_ONLY: self._options.dialogue_timeout}
        expired = [
            track
            for track, encounter in self._encounters.items()
            if _has_passed(timeouts.get(track, TRACK_MEMORY), encounter.last_seen, now)
        ]
        in_view = any(presence.visible for presence in self._scene.people)
        self._user_throttle.tick(now, in_view=in_view)
        self._people_throttle.tick(now, in_view=in_view)
        for track in expired:
            self._visitors.keep(self._encounters[track])
        return self._close(expired, now) + self._publish(now)

    def _encounter(self, track: str) -> Encounter:
        if track not in self._encounters:
            self._encounters[track] = Encounter(track, Belief(self._prior), self._now)
            self._visitors.restore(self._encounters[track])
        return self._encounters[track]

    def _present(self) -> list[str]:
        tracks = [presence.track for presence in self._scene.people] or [NAMES_ONLY]
        return [track for track in tracks if track in self._encounters]

    def _set_scene(self, scene: Scene, *, without: Collection[str]) -> None:
        people = tuple(presence for presence in scene.people if presence.track not in without)
        has_user = any(presence.track == scene.user for presence in people)
        self._scene = replace(scene, people=people, user=scene.user if has_user else "")

    def _addressed(self, track: str) -> str:
        """The encounter that a dialogue event's track names. A voice's follows it to its face."""
        for encounter in self._encounters.values():
            if encounter.presence.has(track):
                return encounter.track
        present = ", ".join(self._present()) or "none"
        raise InputError(f"a dialogue event's track is unknown or has left; present are: {present}")

    def _forget_speech(self) -> None:
        self._transcript = Transcript(self._options)
        self._addressing = Addressing(self._transcript, self._options.language)

    def _end(self) -> list[Message]:
        heard = (t for t, one in self._encounters.items() if not one.presence.face_track)
        self._ended |= dict.fromkeys(heard, self._now)
        self._own_resets.append(self._now)
        reset = topics.RESET(Reset(self._now, keep_faces=True))
        return [reset, *self._close_all(self._now, keep_faces=True)]

    def _close_all(self, stamp: float, *, keep_faces: bool) -> list[Message]:
        seen = [one.track for one in self._scene.people if one.visible and keep_faces]
        for track in self._encounters.keys() - self._present():  # they left before the end
            self._visitors.keep(self._encounters[track])
        self._scene, self._stamp = _EMPTY, stamp
        self._forget_speech()
        left = self._close([track for track in self._encounters if track not in seen], stamp)
        for encounter in self._encounters.values():
            encounter.restart(Belief(self._prior))
        return left + self._publish(stamp)

    def _close(
        self, tracks: Iterable[str], stamp: float, *, before_return: bool = False
    ) -> list[Message]:
        closed = [self._encounters.pop(track) for track in tracks if track in self._encounters]
        here = self._known() if closed and not before_return else set()
        return [topics.EVENTS(event) for one in closed for event in one.departure(stamp, here)]

    def _known(self) -> set[str]:
        return {self._encounters[track].belief.user.person_id for track in self._present()} - {""}

    def _publish(self, stamp: float) -> list[Message]:
        stamp = max(stamp, self._stamp)
        messages = [*map(topics.ADDRESSED, self._addressing.settle(self._encounters, self._now))]
        present = {track: self._encounters[track] for track in self._present()}
        # Someone who is back under a new track left before that, not after.
        absent = [one for track, one in self._encounters.items() if track not in present]
        back = [one.track for one in absent if one.identified & self._known()]
        messages += self._close(back, stamp, before_return=True)
        contents = {track: (one.belief.user, one.presence) for track, one in present.items()}
        user = self._scene.user or NAMES_ONLY
        if self._user_throttle.is_due([contents.get(user)], self._now):
            nobody = UserId(stamp, frame_id=self._frame_id)
            answer = present[user].user(stamp) if user in present else nobody
            messages.append(topics.USER(answer))
        if self._people_throttle.is_due(contents, self._now):
            everyone = tuple(one.user(stamp) for one in present.values())
            messages.append(topics.PEOPLE(People(stamp, everyone, self._frame_id)))
        messages += [topics.EVENTS(event) for one in present.values() for event in one.news(stamp)]
        if messages:
            self._stamp = stamp
        return [*messages, *map(topics.UTTERANCES, self._transcript.news())]


def _has_passed(seconds: float, since: float, now: float) -> bool:
    # A stamp from far in the future must not keep anyone present until then.
    return not -_OUT_OF_ORDER < now - since <= seconds


def _is_about(event: DialogueEvent, person: Person) -> bool:
    pairs = (event.first_name, person.first_name), (event.last_name, person.last_name)
    matches = [Name.of(said).match(Name.of(own)) for said, own in pairs if said]
    return event.person_id == person.person_id or min(matches, default=0) >= Match.ALIKE
