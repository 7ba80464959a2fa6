"""Whether samples must be sealed between `people` and an ID node."""

from personid_ros.errors import InputError
from personid_ros.nodes.base.managed import ManagedNode
from personid_ros.people.sealing import Key, key_path


class Trust:
    """One node's key, and the modalities whose peer node has proved that it has the same key.

    On one computer both ends read the same file. Two computers do so once it has been copied.
    """

    def __init__(self, node: ManagedNode) -> None:
        """Load the key. Recognition does not need it, so the node runs even if that fails."""
        self.paired: set[str] = set()
        self._local = node.network == "local"
        try:
            self.key = Key.load(key_path())
        except InputError as error:
            node.get_logger().warning(f"live enrolment may fail: {error}")
            self.key = Key()

    def seals(self, modality: str) -> bool:
        """Live samples go unsealed only between two computers that share no key."""
        return self._local or modality in self.paired
