"""The `user_model` stage: a belief about everyone present, and about the user."""

from collections import deque
from collections.abc import Collection, Iterable
from dataclasses import replace
from math import inf

from personid_ros import topics
from personid_ros.belief.belief import Belief, Prior, nameless
from personid_ros.belief.checks import check_list, checked_event
from personid_ros.belief.encounter import Encounter
from personid_ros.belief.names import Match, Name
from personid_ros.belief.options import UserModelOptions
from personid_ros.belief.outlet import Outlet
from personid_ros.belief.roster import Roster
from personid_ros.belief.testimony import NO_ANSWER
from personid_ros.errors import InputError
from personid_ros.topics import Message
from personid_ros.user_history import UserHistory
from personid_ros.values import (
    TRACK_MEMORY,
    DialogueEvent,
    Gallery,
    NBest,
    People,
    Person,
    Reset,
    Scene,
    UserId,
)

# The track of someone who is neither seen nor heard, and is known from the dialogue alone.
NAMES_ONLY = "dialogue"
SCENE_TIMEOUT = 1.0
# A stamp up to this much older than the last came out of order; beyond that, time has jumped.
_OUT_OF_ORDER = 2.0
# How long the other stages may go on reporting a track after `end`.
_RESET_DELAY = 0.5
_EMPTY = Scene(0.0)


class UserModel:
    """Keeps an encounter for each track, and gives each dialogue event to the user at its stamp."""

    def __init__(self, options: UserModelOptions) -> None:
        """Start with nobody enrolled and nobody present."""
        self._options = options
        self._prior = Prior(Roster(), options)
        self._encounters: dict[str, Encounter] = {}
        self._users = UserHistory()
        self._own_resets: deque[float] = deque(maxlen=8)
        self._ended: dict[str, float] = {}
        self._scene = _EMPTY
        self._scene_at = self._now = self._stamp = -inf
        self._user_outlet, self._people_outlet = Outlet(), Outlet()

    def on_gallery(self, gallery: Gallery) -> list[Message]:
        """Weigh all evidence anew, and drop what was said of anyone who has been forgotten."""
        earlier = self._prior.roster
        roster = earlier if gallery.people == earlier.people else Roster(gallery.people, earlier)
        self._prior = Prior(roster, self._options, gallery.revision)
        gone = [person for person in earlier.people if person.person_id not in roster.index]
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
        for presence in self._scene.people:
            encounter = self._encounter(presence.track)
            encounter.presence, encounter.last_seen = presence, self._now
            voice = presence.voice_track
            if voice in self._encounters and voice not in self._present():
                encounter.absorb(self._encounters.pop(voice))
                self._users.rename(voice, presence.track)
        self._follow_user(scene.stamp)
        left = self._close([NAMES_ONLY], scene.stamp) if self._scene.people else []
        return left + self._publish(scene.stamp)

    def on_dialogue(self, event: DialogueEvent) -> list[Message]:
        """Add a name, a confirmation or a rejection, or end the encounter."""
        event = checked_event(event)
        self._now = max(self._now, event.stamp)
        if event.kind == "end":
            return self._end()
        track = self._users.at(event.stamp)
        if not track and not self._scene.people:
            self._encounter(track := NAMES_ONLY).last_seen = self._now
        if track not in self._encounters:
            raise InputError("nobody who is still here was the user at a dialogue event's stamp")
        belief = self._encounters[track].belief
        belief.hear(_with_subject(event, belief.user))
        return self._publish(event.stamp)

    def on_reset(self, reset: Reset) -> list[Message]:
        """End the named encounters, or all."""
        if reset.tracks:
            self._set_scene(self._scene, without=reset.tracks)
            self._follow_user(reset.stamp)
            return self._close(reset.tracks, reset.stamp) + self._publish(reset.stamp)
        # The reset that `end` published comes back later, when the next dialogue may have begun.
        if echoes := [stamp for stamp in self._own_resets if abs(stamp - reset.stamp) < 1e-5]:
            self._own_resets.remove(echoes[0])
            return []
        self._ended.clear()
        self._now = reset.stamp
        published = self._close_all(reset.stamp)
        self._now = self._stamp = -inf
        return published

    def tick(self, now: float) -> list[Message]:
        """Let absent people go, and repeat the answer if it has not been published lately."""
        self._now = now
        if self._stamp > now + _OUT_OF_ORDER:
            self._stamp = now
        if self._scene.people and _has_passed(SCENE_TIMEOUT, self._scene_at, now):
            self._scene = _EMPTY
            self._follow_user(now)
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
        self._user_outlet.tick(now, in_view=in_view)
        self._people_outlet.tick(now, in_view=in_view)
        return self._close(expired, now) + self._publish(now)

    def _encounter(self, track: str) -> Encounter:
        if track not in self._encounters:
            self._encounters[track] = Encounter(track, Belief(self._prior), self._now)
        return self._encounters[track]

    def _present(self) -> list[str]:
        tracks = [presence.track for presence in self._scene.people] or [NAMES_ONLY]
        return [track for track in tracks if track in self._encounters]

    def _set_scene(self, scene: Scene, *, without: Collection[str]) -> None:
        people = tuple(presence for presence in scene.people if presence.track not in without)
        has_user = any(presence.track == scene.user for presence in people)
        self._scene = replace(scene, people=people, user=scene.user if has_user else "")

    def _follow_user(self, stamp: float) -> None:
        """Note a change of user, and hand them the events that overtook the news of it."""
        user, previous = self._scene.user, self._users.latest
        if user == previous:
            return
        self._users.note(stamp, user)
        if user and (mistaken := self._encounters.get(previous or NAMES_ONLY)):
            for event in mistaken.belief.take(lambda event: event.stamp >= stamp):
                self._encounters[user].belief.hear(event)

    def _end(self) -> list[Message]:
        self._ended |= dict.fromkeys(self._encounters, self._now)
        self._own_resets.append(self._now)
        return [topics.RESET(Reset(self._now)), *self._close_all(self._now)]

    def _close_all(self, stamp: float) -> list[Message]:
        self._scene, self._stamp = _EMPTY, stamp
        self._users.clear()
        return self._close(list(self._encounters), stamp) + self._publish(stamp)

    def _close(self, tracks: Iterable[str], stamp: float) -> list[Message]:
        closed = [self._encounters.pop(track) for track in tracks if track in self._encounters]
        return [topics.EVENTS(event) for one in closed for event in one.departure(stamp)]

    def _publish(self, stamp: float) -> list[Message]:
        stamp = max(stamp, self._stamp)
        present = {track: self._encounters[track] for track in self._present()}
        contents = {track: (one.belief.user, one.presence) for track, one in present.items()}
        user = self._scene.user or NAMES_ONLY
        messages = []
        if self._user_outlet.is_due([contents.get(user), self._scene.doubted], self._now):
            answer = present[user].user(stamp) if user in present else UserId(stamp)
            messages.append(topics.USER(nameless(answer) if self._scene.doubted else answer))
        if self._people_outlet.is_due(contents, self._now):
            everyone = tuple(one.user(stamp) for one in present.values())
            messages.append(topics.PEOPLE(People(stamp, everyone)))
        messages += [topics.EVENTS(event) for one in present.values() for event in one.news(stamp)]
        if messages:
            self._stamp = stamp
        return messages


def _has_passed(seconds: float, since: float, now: float) -> bool:
    # A stamp from far in the future must not keep anyone present until then.
    return not -_OUT_OF_ORDER < now - since <= seconds


def _with_subject(event: DialogueEvent, user: UserId) -> DialogueEvent:
    """Make an answer without a name about whatever was being asked."""
    if event.first_name.strip() or event.last_name.strip():
        return event
    if event.kind not in ("confirmed", "rejected"):
        if "last_name" in user.next_action:
            return replace(event, first_name="", last_name=NO_ANSWER)
        return replace(event, first_name=NO_ANSWER, last_name="")
    if event.person_id:
        return event
    if user.next_action not in ("greet", "confirm"):
        raise InputError(f"a {event.kind} event needs a name or a person_id")
    return replace(event, person_id=user.hypotheses[0].person_id)


def _is_about(event: DialogueEvent, person: Person) -> bool:
    pairs = (event.first_name, person.first_name), (event.last_name, person.last_name)
    matches = [Name.of(said).match(Name.of(own)) for said, own in pairs if said]
    return event.person_id == person.person_id or min(matches, default=0) >= Match.ALIKE
