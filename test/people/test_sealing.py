import stat
from dataclasses import replace

import numpy as np
import pytest
from made_up import face, speech

from personid_ros.errors import InputError
from personid_ros.people.sealing import Key, WrongKeyError
from personid_ros.values import Samples


def test_one_private_file_gives_every_node_the_same_key(tmp_path):
    path, samples = tmp_path / "new/nodes.key", Samples(1.0, "f1", (face(1), speech(1)))
    sealed = Key.load(path).seal_samples(samples)
    assert list(path.parent.iterdir()) == [path]
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    opened = Key.load(path).open_samples(sealed)
    for before, between, after in zip(samples.samples, sealed.samples, opened.samples, strict=True):
        assert before.data.tobytes()[:32] not in between.data.tobytes()
        assert np.array_equal(before.data, after.data)
        assert np.array_equal(before.vector, after.vector)


def test_only_what_this_key_sealed_for_this_track_opens():
    key, samples = Key(), Samples(1.0, "f1", (face(1),))
    moved = replace(key.seal_samples(samples), track="f2")
    empty = replace(samples, samples=(replace(face(1), data=np.empty(0)),))
    for wrong in (samples, empty, moved, Key().seal_samples(samples)):
        with pytest.raises(WrongKeyError):
            key.open_samples(wrong)


def test_a_damaged_key_is_refused(tmp_path):
    (path := tmp_path / "nodes.key").touch()
    with pytest.raises(InputError, match="is not a key"):
        Key.load(path)
