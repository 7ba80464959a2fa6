"""What every node has in common: the lifecycle, parameters, topics and diagnostics."""

import time
import traceback
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray
from rcl_interfaces.msg import SetParametersResult
from rclpy.clock import Clock, ClockType
from rclpy.lifecycle import LifecycleNode, TransitionCallbackReturn
from rclpy.publisher import PublisherEventCallbacks
from rclpy.subscription import SubscriptionEventCallbacks

from personid_ros import topics
from personid_ros.errors import PersonIdError
from personid_ros.graph.nodes import CORE, NODES, NodeSpec, namespace_of
from personid_ros.graph.timeline import place_event
from personid_ros.nodes.base import parameters
from personid_ros.nodes.base.health import DIAGNOSTICS, DIAGNOSTICS_DEPTH, REPORT_PERIOD, Health
from personid_ros.nodes.transport.convert import from_message, to_header, to_message
from personid_ros.nodes.transport.endpoints import qos_of, type_of
from personid_ros.topics import Message, Topic
from personid_ros.values import RobotSpeech

_CHORE_PERIOD = 0.25  # seconds between runs of the housekeeping timer
_AHEAD = 3.0  # seconds by which a stamp may lead this node's clock


class ManagedNode(LifecycleNode):  # type: ignore[misc]
    """A lifecycle node. Subclasses fill in `configure`, `activate` and `clean_up`.

    Parameters are read on configuring. Topics, timers and services exist only while the node is
    active: whatever is pushed on `while_active` is undone on deactivating.
    """

    network = "local"  # The launch argument of that name. It is set before the node starts.

    def __init__(self, spec: NodeSpec) -> None:
        """Declare the parameters, and stay unconfigured."""
        super().__init__(spec.name, namespace=namespace_of(""))
        self.spec = spec
        self.health = Health(self.get_logger())
        self.while_active = ExitStack()
        self.outputs: dict[Topic[Any], Any] = {}
        self._chores: list[Callable[[], None]] = []
        self._configured = self._active = False
        self._failure: Exception | None = None
        self._report_due = self._furthest = 0.0
        # Ticks and reports go on when a simulation's clock is paused or missing.
        self._steady = Clock(clock_type=ClockType.STEADY_TIME)
        self._diagnostics = self.create_publisher(DiagnosticArray, DIAGNOSTICS, DIAGNOSTICS_DEPTH)
        parameters.declare(self, spec.options)
        self.add_on_set_parameters_callback(self._check_parameters)
        self.create_timer(_CHORE_PERIOD, self._do_chores, clock=self._steady)

    def configure(self, options: Any) -> None:
        """Load what is slow to load. Raise `PersonIdError` to refuse."""

    def activate(self) -> None:
        """Subscribe and start working. The outputs are advertised already."""

    def clean_up(self) -> None:
        """Release what `configure` loaded."""

    def waiting_for(self) -> str:
        """Name what keeps this active node from being ready, if anything."""
        for topic, publisher in self.outputs.items():
            readers = [name for name in CORE if topic in NODES[name].inputs]
            if self.spec.name in CORE and publisher.get_subscription_count() < len(readers):
                return f"the readers of {topic.name}: {', '.join(readers)}"
        return ""

    def start(self) -> None:
        """Configure and activate, or raise what prevented it."""
        for transition in (self.trigger_configure, self.trigger_activate):
            transition()
            if self._failure:
                raise self._failure

    def now(self) -> float:
        """Return the ROS time in seconds."""
        now = float(self.get_clock().now().nanoseconds / 1e9)
        self._furthest = max(self._furthest, now)
        return now

    def precedes_jump(self, stamp: float, now: float) -> bool:
        """Whether a message was still on its way when the clock jumped back to around `now`."""
        return now + _AHEAD < stamp < self._furthest + _AHEAD

    def create_publisher(self, *args: Any, **kwargs: Any) -> Any:
        """Leave out rclpy's event handlers, whose destruction can crash `EventsExecutor`."""
        kwargs.setdefault("event_callbacks", PublisherEventCallbacks(use_default_callbacks=False))
        return super().create_publisher(*args, **kwargs)

    def create_subscription(self, *args: Any, **kwargs: Any) -> Any:
        """Leave out rclpy's event handlers, as `create_publisher` does."""
        kwargs.setdefault(
            "event_callbacks", SubscriptionEventCallbacks(use_default_callbacks=False)
        )
        return super().create_subscription(*args, **kwargs)

    def send(self, messages: Iterable[Message]) -> None:
        """Publish values on their topics."""
        for topic, value in messages:
            self.outputs[topic].publish(to_message(value))
            self.health.count(topic.name)

    def listen(self, topic: Topic[Any], handle: Callable[[Message], None]) -> None:
        """Subscribe to one of the graph's own topics, while active."""
        self.while_active.callback(self.destroy_subscription, self.subscribe(topic, handle))

    def subscribe(self, topic: Topic[Any], handle: Callable[[Message], None]) -> Any:
        """Subscribe to one of the graph's own topics, and return the subscription."""

        def receive(message: Any) -> None:
            self.health.count(topic.name)
            with self.surviving(topic.name):
                if topic is topics.ROBOT_SPEAKING:
                    handle(topic(RobotSpeech(self.now(), message.data)))
                    return
                value = from_message(message, topic.kind)
                if topic is topics.DIALOGUE:
                    value = replace(value, stamp=place_event(value.stamp, self.now()))
                handle(topic(value))

        return self.create_subscription(type_of(topic), topic.name, receive, qos_of(topic))

    def every(self, period: float, work: Callable[[], None]) -> None:
        """Call `work` at this period, while active."""

        def guarded() -> None:
            with self.surviving("tick"):
                work()

        timer = self.create_timer(period, guarded, clock=self._steady)
        self.while_active.callback(self.destroy_timer, timer)

    def add_chore(self, chore: Callable[[], None]) -> None:
        """Call `chore` a few times a second while active, from the shared housekeeping timer."""
        self._chores.append(chore)
        self.while_active.callback(self._chores.remove, chore)

    @contextmanager
    def surviving(self, what: str) -> Iterator[None]:
        """Turn an error in the block into a warning, so that no message stops the node."""
        try:
            yield
        except PersonIdError as error:
            self.health.warn(what, f"{what}: {error}")
        except Exception as error:  # noqa: BLE001
            # The text of an error that is not ours could quote a name.
            place = traceback.extract_tb(error.__traceback__)[-1]
            where = f"{place.filename}:{place.lineno}"
            self.health.warn(what, f"{what}: unexpected {type(error).__name__} at {where}")

    def on_configure(self, _state: Any) -> Any:
        """Read the parameters and call `configure`."""
        self._configured = self._attempt(
            lambda: self.configure(parameters.read(self, self.spec.options))
        )
        return _outcome(success=self._configured)

    def on_activate(self, _state: Any) -> Any:
        """Advertise the outputs and call `activate`."""
        self._active = self._attempt(self._connect)
        if not self._active:
            self.while_active.close()
        return _outcome(success=self._active)

    def on_deactivate(self, _state: Any) -> Any:
        """Undo all that was done on activating."""
        self._active = False
        self.while_active.close()
        return _outcome(success=True)

    def on_cleanup(self, _state: Any) -> Any:
        """Call `clean_up`, after which parameters can be set."""
        self._configured = False
        self.clean_up()
        return _outcome(success=True)

    def on_shutdown(self, state: Any) -> Any:
        """Deactivate and clean up."""
        self.on_deactivate(state)
        return self.on_cleanup(state)

    def _attempt(self, step: Callable[[], None]) -> bool:
        # rclpy would swallow the exception without logging it.
        self._failure = None
        try:
            step()
        except Exception as error:  # noqa: BLE001
            self._failure = error
            if self.executor:
                self.get_logger().error(str(error))
        return self._failure is None

    def _connect(self) -> None:
        self.while_active.callback(self.outputs.clear)
        for topic in self.spec.outputs:
            self.outputs[topic] = self.create_publisher(type_of(topic), topic.name, qos_of(topic))
            self.while_active.callback(self.destroy_publisher, self.outputs[topic])
        self.activate()

    def _check_parameters(self, changed: list[Any]) -> Any:
        changes = {
            each.name: each.value for each in changed if hasattr(self.spec.options, each.name)
        }
        try:
            parameters.read(self, self.spec.options, changes)
        except PersonIdError as error:
            return SetParametersResult(successful=False, reason=str(error))
        if changes and self._configured:
            reason = "parameters are read on configuring: deactivate and clean up the node first"
            return SetParametersResult(successful=False, reason=reason)
        return SetParametersResult(successful=True)

    def _do_chores(self) -> None:
        for chore in self._chores:
            with self.surviving(self.spec.name):
                chore()
        was_ready = not self.health.waiting_for
        self.health.waiting_for = self.waiting_for() if self._active else "activation"
        now = time.monotonic()
        if now >= self._report_due or was_ready == bool(self.health.waiting_for):
            self._report_due = now + REPORT_PERIOD - _CHORE_PERIOD / 2
            if not (stamp := self.now()):
                self.health.warn("clock", "use_sim_time is set, but nothing publishes /clock")
            status = self.health.report(self.get_fully_qualified_name())
            self._diagnostics.publish(DiagnosticArray(header=to_header(stamp), status=[status]))


def _outcome(*, success: bool) -> Any:
    return TransitionCallbackReturn.SUCCESS if success else TransitionCallbackReturn.FAILURE
