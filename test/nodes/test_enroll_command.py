"""`personid enroll` and `personid people` beside the running nodes."""

import json
import signal
import subprocess
import sys

from live_graph import running

from personid_ros.people.store import Store


def command(robot, *words):
    """Run a command while the robot's sensors go on."""
    line = [sys.executable, "-m", "personid_ros.cli", *map(str, words), "--json"]
    with subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as child:
        robot.until(lambda: child.poll() is not None, 90)
        return child.returncode, child.stdout.read(), child.stderr.read()


def test_live_enrolment_guides_is_not_repeated_and_survives_sigterm(visitors, tmp_path):
    store = Store(tmp_path / "people.db")
    with running(store=store.path) as robot:
        live = "enroll", "--namespace", robot.namespace, "--name"
        robot.show(visitors.strangers[0])
        robot.talk(visitors.strangers[0])
        robot.until(lambda: robot.user.presence.face_track)
        track = robot.user.presence.track
        status, _, err = command(robot, *live, "Nina Novak", "--track", "gone")
        assert (status, f"{track} (" in err) == (1, True), err

        status, out, err = command(robot, *live, "Nina Novak", "--track", track)
        assert status == 0, err
        assert json.loads(out)["has_face"]
        assert "Look at the camera" in err
        robot.until_named("Nina")

        status, _, err = command(robot, *live, "Someone Else")
        assert (status, "already enrolled" in err) == (1, True)

        assert (
            command(robot, "people", "rename", "Nina Novak", "Nela", "--store", store.path)[0] == 0
        )
        robot.until_named("Nela")
        assert robot.bringup.stop(signal.SIGTERM) == 0
        assert not any(word in robot.bringup.log for word in ("Traceback", "Nina", "Nela"))
    assert [person.name for person in store.people()] == ["Nela"]
