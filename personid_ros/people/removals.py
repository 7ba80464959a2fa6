"""Notices who has been forgotten or merged, whichever program did it."""

from personid_ros.people.store import Store
from personid_ros.values import PersonEvent, UserId


class Removals:
    """Compares the store with how it last was."""

    def __init__(self, store: Store) -> None:
        """Start from the people of `store`."""
        self._store, self.enrolled = store, store.ids()

    def events(self, now: float) -> list[PersonEvent]:
        """One for each record that has gone since the last call. None names its owner."""
        before, self.enrolled = self.enrolled, self._store.ids()
        events = []
        for former in sorted(before - self.enrolled):
            if kept := self._store.merged_into(former):
                person = UserId(now, "known", kept.person_id, kept.first_name, kept.last_name)
                events.append(PersonEvent(now, "merged", person, former))
            else:
                events.append(PersonEvent(now, "forgotten", UserId(now), former))
        return events
