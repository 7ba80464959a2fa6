import os
import socket
import xml.etree.ElementTree as ET
from pathlib import Path

import pytest

from personid_ros.cli.checkup.network import check_network
from personid_ros.core.installed_files import installed_path
from personid_ros.errors import InputError, PersonIdError
from personid_ros.nodes.base.single_instance import claim
from personid_ros.nodes.transport.network import reaching, settings_for
from personid_ros.nodes.transport.network.fastdds import profile_variable

RANGE, SERVER = "ROS_AUTOMATIC_DISCOVERY_RANGE", "ROS_DISCOVERY_SERVER"
FAST, CYCLONE = "rmw_fastrtps_cpp", "rmw_cyclonedds_cpp"
ELSEWHERE = "192.0.2.1"  # reserved for examples; nothing is sent to it
OWN = """<profiles xmlns="http://www.eprosima.com">
  <transport_descriptors><transport_descriptor>
    <transport_id>loopback</transport_id><type>UDPv4</type>
  </transport_descriptor></transport_descriptors>
  <participant profile_name="mine" is_default_profile="true"><rtps>
    <userTransports><transport_id>loopback</transport_id></userTransports>
    <builtin>
      <initialPeersList><locator><udpv4><address>192.0.2.1</address></udpv4></locator></initialPeersList>
      <discovery_config><discoveryProtocol>CLIENT</discoveryProtocol><discoveryServersList>
        <locator><udpv4><address>{server}</address><port>1</port></udpv4></locator>
      </discoveryServersList></discovery_config>
    </builtin>
  </rtps></participant>
  <data_writer profile_name="/scan"/>
</profiles>"""


def transports(settings):
    (participant,) = ET.fromstring(settings.profile).iter("participant")
    return [each.text for each in participant.iter("transport_id")]


@pytest.mark.parametrize("in_folder", [False, True])
def test_local_replaces_the_routes_of_the_users_own_profile(tmp_path, monkeypatch, in_folder):
    own = tmp_path / f"DEFAULT_{profile_variable().partition('_')[0]}_PROFILES.xml"
    own.write_text(OWN.format(server="localhost"))
    if in_folder:
        monkeypatch.chdir(tmp_path)
    else:
        monkeypatch.setenv(profile_variable(), str(own))
    local, subnet = settings_for("local", FAST), settings_for("subnet", FAST)
    assert (transports(local), transports(subnet)) == (["personid_loopback"], ["loopback"])
    assert {each.text for each in ET.fromstring(local.profile).iter("address")} == {"127.0.0.1"}
    assert ELSEWHERE in subnet.profile
    for profile in (local.profile, subnet.profile):
        assert ">SUPER_CLIENT<" in profile
        assert '"/scan"' in profile


@pytest.mark.parametrize(
    ("text", "complaint"),
    [(OWN.format(server=ELSEWHERE), "network:=subnet"), ("<profiles>", "not a readable")],
)
def test_an_unusable_profile_is_named(tmp_path, monkeypatch, text, complaint):
    (own := tmp_path / "own.xml").write_text(text)
    monkeypatch.setenv(profile_variable(), str(own))
    with pytest.raises(InputError, match=f"own.xml.*{complaint}"):
        settings_for("local", FAST)


def test_only_images_get_shared_memory():
    assert transports(settings_for("local", FAST)) == ["personid_loopback"]
    assert "personid_shared_memory" in transports(settings_for("local", FAST, takes_images=True))


def test_the_shipped_profile_stays_local_and_all_is_put_back(monkeypatch):
    monkeypatch.setenv(profile_variable(), str(installed_path("config/fastdds.xml")))
    monkeypatch.setenv("ROS_STATIC_PEERS", "localhost")
    before = dict(os.environ)
    with reaching("local", sends_images=True):
        (participant,) = ET.parse(Path(os.environ[profile_variable()])).iter("participant")
        assert participant.get("profile_name") == "local"
        assert "ROS_STATIC_PEERS" not in os.environ
    assert os.environ == before


@pytest.mark.parametrize(
    ("given", "used"),
    [
        ("", None),
        ("localhost", "127.0.0.1:11811"),
        (";0.0.0.0:7;", ";127.0.0.1:7;"),
        (f"{ELSEWHERE}:7;TCPv4:[127.0.0.1]:8;UDPv4:[127.0.1.1]:9", ";;127.0.0.1:9"),
    ],
)
def test_local_keeps_this_computers_servers_in_their_places(monkeypatch, given, used):
    monkeypatch.setenv(SERVER, given)
    assert settings_for("local", FAST).variables[SERVER] == used


@pytest.mark.parametrize(
    ("middleware", "variables", "advice"),
    [
        ("rmw_zenoh_cpp", {}, "ZENOH_CONFIG_OVERRIDE"),
        ("rmw_connextdds", {}, ""),
        (FAST, {SERVER: f"{ELSEWHERE}:11811"}, ""),
        (FAST, {SERVER: "[::1]:11811"}, ""),
        (FAST, {"ROS2_EASY_MODE": "127.0.0.1"}, ""),
        (CYCLONE, {"ROS_DISTRO": "humble"}, "config/cyclonedds.xml"),
        (CYCLONE, {"ROS_DISTRO": "jazzy", "ROS_LOCALHOST_ONLY": "1"}, "CYCLONEDDS_URI"),
        (CYCLONE, {"CYCLONEDDS_URI": '<NetworkInterface name="wlan0"/>' * 20}, ""),
        (CYCLONE, {"CYCLONEDDS_URI": '<NetworkInterface autodetermine="true"/>'}, ""),
        (CYCLONE, {"CYCLONEDDS_URI": '<!-- <NetworkInterface name="lo"/> -->'}, ""),
    ],
)
def test_where_local_cannot_be_kept_subnet_is_the_remedy(
    monkeypatch, middleware, variables, advice
):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    with pytest.raises(InputError, match=f"local cannot be kept.*network:=subnet.*{advice}"):
        settings_for("local", middleware)
    assert settings_for("subnet", middleware).variables[RANGE] == "SUBNET"


def test_cyclone_on_loopback_is_joined_and_cannot_be_opened(monkeypatch):
    shipped = installed_path("config/cyclonedds.xml")
    monkeypatch.setenv("ROS_DISTRO", "humble")
    monkeypatch.setenv("ROS_LOCALHOST_ONLY", "1")
    variables = settings_for("local", CYCLONE).variables
    assert (variables["CYCLONEDDS_URI"], variables["ROS_LOCALHOST_ONLY"]) == (f"{shipped},", None)
    with pytest.raises(InputError, match="ROS_LOCALHOST_ONLY holds"):
        settings_for("subnet", CYCLONE)
    monkeypatch.delenv("ROS_LOCALHOST_ONLY")
    monkeypatch.setenv("CYCLONEDDS_URI", f"file://{shipped}")
    assert "CYCLONEDDS_URI" not in settings_for("local", CYCLONE).variables


def test_doctor_finds_a_server_that_is_stopped_or_deaf_to_loopback(monkeypatch):
    with socket.socket(type=socket.SOCK_DGRAM) as server:
        server.bind(("127.0.0.2", 0))
        monkeypatch.setenv(SERVER, "{}:{}".format(*server.getsockname()))
        (refusal,) = check_network("local")
        assert (refusal.status, "network:=subnet" in refusal.remedy) == ("fault", True)
        assert [check.status for check in check_network("subnet")] == ["ok"]
    assert "nothing listens" in list(check_network("local"))[-1].finding


def test_a_name_is_held_once_in_each_domain(monkeypatch):
    name = f"/test_{os.getpid()}/people"
    monkeypatch.setattr("personid_ros.nodes.base.single_instance._HANDOVER", 0.0)
    with claim([name]):
        with pytest.raises(PersonIdError, match="already running"):
            claim([f"{name}_2", name])
        claim([f"{name}_2"]).close()
        with monkeypatch.context() as patch:
            patch.setenv("ROS_DOMAIN_ID", "7")
            claim([name]).close()
    claim([name]).close()
