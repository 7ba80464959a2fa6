from live_graph import running
from personid.msg import DialogueEvent
from std_msgs.msg import Bool, String

from personid_ros import topics
from personid_ros.nodes.transport.endpoints import qos_of


def test_what_the_recogniser_hears_of_the_robot_is_not_said_by_a_guest():
    with running(ready=False, nodes="transcript", transcript_topic="/speech") as robot:
        said, state = robot.collect("dialogue", DialogueEvent), {"speaking": False}

        def sentences_stop():
            count = len(said)
            return not robot.client.wait(1.5, lambda: len(said) > count)

        qos = qos_of(topics.ROBOT_SPEAKING)
        robot.stream("robot_speaking", Bool, lambda _: Bool(data=state["speaking"]), qos=qos)
        robot.stream("/speech", String, lambda _: String(data="I am Pepper"))
        robot.until(lambda: said)
        state["speaking"] = True
        robot.until(sentences_stop)
        state["speaking"], said[:] = False, []
        robot.until(lambda: said)
