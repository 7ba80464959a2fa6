"""Notices who has been forgotten or merged, whichever program did it."""

from personid_ros.people.store import Store
from personid_ros.values import Person, PersonEvent, UserId


class Removals:
    """Compares the store with how it last was."""

    def __init__(self, store: Store) -> None:
        """Start from the people of `store`."""
        self._store, self.enrolled = store, store.first_samples()
        self._merged: dict[str, Person] = {}

    def note_merge(self, duplicate_id: str, kept: Person) -> None:
        """A record with no samples leaves no trace of where it went."""
        self._merged[duplicate_id] = kept

    def events(self, now: float) -> list[PersonEvent]:
        """One for each record that has gone since the last call. None names its owner."""
        before, self.enrolled = self.enrolled, self._store.first_samples()
        events = []
        for former in sorted(before.keys() - self.enrolled.keys()):
            kept = self._merged.pop(former, None) or self._store.owner_of(before[former])
            # In a store that has replaced this one, a sample's ID means nothing.
            if kept and kept.person_id in before:
                person = UserId(now, "known", kept.person_id, kept.first_name, kept.last_name)
                events.append(PersonEvent(now, "merged", person, former))
            else:
                events.append(PersonEvent(now, "forgotten", UserId(now), former))
        return events
