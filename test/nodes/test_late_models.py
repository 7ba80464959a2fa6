"""A graph that starts before its models have come."""

from live_graph import running
from model_hub import serving


def test_it_starts_without_them_keeps_trying_and_changes_over(
    shared, visitors, store, tmp_path, monkeypatch
):
    monkeypatch.delenv("PERSONID_MODEL_DIR")
    arguments = {"store": store.path, "voice_backend": "classic", "single_process": True}
    with serving(
        lambda name: (shared / "models" / name).read_bytes(), tmp_path, monkeypatch
    ) as hub:
        hub.faults = ["silent", "refused"]
        with running(**arguments) as robot:
            assert robot.fact("face_id", "backend") == "classic"
            hub.released.set()
            robot.until(lambda: robot.fact("face_id", "backend") == "neural", timeout=90)
            robot.show(visitors.known[0])
            robot.until_named("Ada")
            assert "restarting" not in robot.bringup.log
    assert len(hub.requests) == 3
