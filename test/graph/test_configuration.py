import pytest
from hypothesis import given
from hypothesis import strategies as st

from personid_ros.errors import InputError
from personid_ros.graph.configuration import load_options

CLEAN = "face_id:\n  ros__parameters:\n    max_rate: 5.0\n"


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    path = tmp_path_factory.mktemp("parameters") / "robot.yaml"

    def load(text, overrides=None, encoding="utf-8", **keywords):
        path.write_bytes(text.encode(encoding))
        return load_options(path, overrides, **keywords)

    return load


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace("5.0", "5"),
        CLEAN.replace("5.0", "'5'  # slow"),
        CLEAN.replace("5.0", "5e0"),
        CLEAN.replace("\n", "\r\n"),
        "\ufeff---\n" + CLEAN,
        CLEAN.replace("face_id", "/personid/face_id"),
        CLEAN.replace("face_id", "/robot1/personid/face_id"),
        CLEAN.replace("face_id", "/**"),
        CLEAN.replace("face_id", "/**/face_id"),
        CLEAN.replace("face_id", "/personid/*"),
        "personid:\n  face_id:\n    ros__parameters: {max_rate: 5}",
        "face_id:\n  max_rate: 5",
        "max_rate: 5",
        CLEAN + "    use_sim_time: true\nvoice_id:\n  ros__parameters:\nuser_model:\n",
        CLEAN + "/**:\n  ros__parameters:\n    max_rate: 9",
        CLEAN + "amcl:\n  ros__parameters:\n    max_rate: 9\n    alpha1: 0.2",
        CLEAN + "/camera/camera:\n  ros__parameters:\n    width: 9\n    enable_depth: true",
    ],
)
def test_files_as_people_type_them(load, text):
    assert load(CLEAN)["face_id"].max_rate == 5.0
    assert load(text) == load(CLEAN)
    assert type(load(text)["face_id"].max_rate) is float


def test_utf_16_as_windows_saves_it(load):
    assert load(CLEAN, encoding="utf-16") == load(CLEAN)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (CLEAN.replace("max_rate", "maxrate"), "line 3: .*'maxrate'; did you mean 'max_rate'"),
        (CLEAN.replace("face_id", "faceid"), "node 'faceid'; did you mean 'face_id'"),
        (CLEAN.replace("face_id", "face"), "node 'face'; did you mean 'face_id'"),
        (CLEAN.replace("__", "_"), "line 2: .*did you mean 'ros__parameters'"),
        (CLEAN.replace("face_id", "voice_id"), "max_rate is a parameter of face_id, not of voice"),
        (CLEAN.replace("5.0", "5,5"), "line 3: max_rate must be a number, not '5,5'"),
        (CLEAN.replace("5.0", "nan"), "max_rate must be from"),
        (CLEAN.replace("5.0", "[5]"), "max_rate takes a single value"),
        (CLEAN.replace(": 5.0", ":=5"), "line 3: expected `name: value`"),
        (CLEAN.replace("  ", "\t"), "line 2: .*tabs"),
        (CLEAN.replace("  ", "\xa0\xa0"), "line 2: .*no-break"),
        (CLEAN + "    max_rate: 6", "line 4: max_rate is also set in line 3"),
        ("threads: 1.5", "threads must be a whole number"),
        ("face_backend: nueral", "must be one of auto, neural, classic"),
        ("a: &a [*a]", "aliases"),
    ],
)
def test_a_mistake_names_the_file_the_line_and_the_cure(load, text, cause):
    with pytest.raises(InputError, match=f"robot.yaml: .*{cause}"):
        load(text)


def test_an_override_beats_the_file_in_each_node_that_declares_it(load):
    options = load("face_id:\n  method: sum", {"method": "paper", "threads": "2", "loop": None})
    assert {one.method for one in options.values() if hasattr(one, "method")} == {"paper"}
    assert (options["face_id"].threads, options["voice_id"].threads) == (2, 2)
    with pytest.raises(InputError, match="did you mean 'face_backend'"):
        load_options(None, {"face_bakend": "classic"})


def test_two_robots_can_share_a_file(load):
    text = "/r1/personid/face_id: {max_rate: 5}\n/r2/personid/face_id: {max_rate: 6}"
    assert [load(text, namespace=name)["face_id"].max_rate for name in ("r1", "/r2")] == [5, 6]
    with pytest.raises(InputError, match="also set in line 1"):
        load(text)


PIECES = ["face_id", "/**", "/", "ros__parameters", "threads", ": ", ":\n", "  ", "\n", "- "]


@given(st.lists(st.sampled_from([*PIECES, "1e999", "2", "[", "]", "{", "}", "? ", "~"])))
def test_any_text_gives_options_or_an_input_error(load, pieces):
    try:
        assert load("".join(pieces))["face_id"].threads >= 1
    except InputError:
        return
