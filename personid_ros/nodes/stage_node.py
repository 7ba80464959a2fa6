"""The node around any stage."""

from collections.abc import Callable, Iterable
from pkgutil import resolve_name

from personid_ros import topics
from personid_ros.core.parameter import Options
from personid_ros.graph.runner import Runner
from personid_ros.graph.spatial_inputs import SPATIAL_TYPES
from personid_ros.graph.wiring import STAGES, USER_MODEL
from personid_ros.nodes.base.background_import import BackgroundImport
from personid_ros.nodes.base.managed import ManagedNode
from personid_ros.nodes.transport import spatial_feed
from personid_ros.nodes.transport.gallery_feed import GalleryFeed
from personid_ros.nodes.transport.speaking_watchdog import SpeakingWatchdog
from personid_ros.topics import Message
from personid_ros.values import Attribution, FaceTracks, Frame, NBest, Reset, Scene, Sound, Turn

_EVIDENCE = (Frame, Sound, NBest, FaceTracks, Turn, Scene)
# These say who is present now, so they are worth nothing once they are old.
_PERISHABLE = (FaceTracks, Scene)
_OLDEST = 3.0
_LOAD_PGMPY = "personid_ros.belief.network:load_pgmpy"


class StageNode(ManagedNode):
    """Subscribes to a stage's inputs, ticks it, and publishes what it returns."""

    _runner: Runner | None = None
    _gallery: GalleryFeed | None = None
    _pgmpy: BackgroundImport | None = None
    _send_poses: Callable[[Iterable[Message]], None] | None = None

    def configure(self, options: Options) -> None:
        """Build the stage, which loads its models."""
        spec = next(stage for stage in STAGES if stage.name == self.spec.name)
        self._runner, self._options = Runner(spec, spec.build(options)), options

    def activate(self) -> None:
        """Connect each input that the wiring gives the stage."""
        runner = self._running()
        self._stamps: dict[object, float] = {}
        encoder = getattr(runner.stage, "encoder", None)
        if encoder:
            self.health.facts["backend"] = encoder.backend
        if topics.USER_POSE in self.outputs:
            from personid_ros.nodes.transport.poses import PosePublisher

            self._send_poses = PosePublisher(self).send
        for topic in self.spec.inputs:
            if topic is topics.GALLERY:
                self._gallery = GalleryFeed(self, encoder, self._receive)
            elif topic in (topics.IMAGE, topics.AUDIO):
                from personid_ros.nodes.transport.sensor_feed import SensorFeed

                feed = SensorFeed(self, topic, self._receive, self._options)
                self.add_chore(feed.poll)
                self.while_active.callback(feed.close)
            elif topic in SPATIAL_TYPES:
                spatial_feed.follow(self, topic, self._receive)
            elif topic is topics.ROBOT_SPEAKING:
                SpeakingWatchdog(self, self._receive)
            else:
                self.listen(topic, self._receive)
        self.add_chore(self._report_state)
        if self.spec.name == USER_MODEL.name:
            self._pgmpy = self._pgmpy or BackgroundImport(resolve_name(_LOAD_PGMPY))
            self.add_chore(self._prepare_for_dialogue)
        self.every(runner.spec.tick_period, lambda: self.send(runner.tick(self.now())))
        # The last word of a node that stops is that nobody is present.
        self.while_active.callback(lambda: self._receive(topics.RESET(Reset(self.now()))))

    def clean_up(self) -> None:
        """Drop the stage and its models."""
        self._runner = self._gallery = None

    def waiting_for(self) -> str:
        """Name the gallery, or else the nodes that read this one's outputs."""
        return "the gallery from `people`" if self._lacks_gallery() else super().waiting_for()

    def send(self, messages: Iterable[Message]) -> None:
        """Publish values, with any samples sealed."""
        messages = list(messages)
        super().send(
            topic(
                self._gallery.sealed(value) if self._gallery and topic is topics.SAMPLES else value
            )
            for topic, value in messages
        )
        if self._send_poses:
            self._send_poses(messages)

    def _running(self) -> Runner:
        assert self._runner  # noqa: S101 - the lifecycle configures before it activates
        return self._runner

    def _report_state(self) -> None:
        if offset := getattr(self._running().stage, "av_offset", None):
            self.health.facts["av_offset (s)"] = str(offset)
        if fault := getattr(self._running().stage, "fault", ""):
            self.health.warn("stage", fault, log=False)

    def _prepare_for_dialogue(self) -> None:
        """Import pgmpy before the first name comes. A robot with no dialogue never pays for it."""
        name = self.resolve_topic_name(topics.DIALOGUE.name)
        if self._pgmpy and not self._pgmpy.started and self.count_publishers(name):
            self._pgmpy.start()

    def _lacks_gallery(self) -> bool:
        return self._gallery is not None and not self._gallery.arrived

    def _receive(self, message: Message) -> None:
        (topic, value), now = message, self.now()
        # Without a gallery, everyone who is enrolled would be called a stranger.
        if self._lacks_gallery() and isinstance(value, _EVIDENCE):
            return
        if isinstance(value, (*_EVIDENCE, Attribution)) and self.precedes_jump(value.stamp, now):
            return
        if isinstance(value, _PERISHABLE) and now - value.stamp > _OLDEST:
            self.health.warn(
                "late",
                f"dropped {topic.name} from {now - value.stamp:.0f} s ago: the network "
                "stalled, or the clocks of two computers differ",
            )
            return
        results = self._running().receive(message, now)
        self.send(results)
        # Lists are also repeated, under their old stamps.
        if results and isinstance(value, _EVIDENCE) and value.stamp != self._stamps.get(topic):
            self._stamps[topic] = value.stamp
            self.health.took(self.now() - value.stamp)
        self._running().catch_up()
