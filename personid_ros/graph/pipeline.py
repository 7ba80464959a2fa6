"""The whole graph in one thread, driven by the stamps of its inputs."""

from collections import defaultdict, deque
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from personid_ros.core.encoder import Encoder
from personid_ros.core.parameter import Options
from personid_ros.core.stage import Stage
from personid_ros.graph.runner import Runner
from personid_ros.graph.wiring import STAGES, StageSpec
from personid_ros.topics import Message, Topic
from personid_ros.values import JUMP_BACK

# Seconds. It exceeds the largest timeout parameter (600 s), so later ticks would change nothing.
_LONGEST_SILENCE = 700.0


class Pipeline:
    """Chains the stages as the nodes do. The same inputs always give the same outputs."""

    def __init__(
        self,
        options: Mapping[str, Options] | None = None,
        *,
        stages: Mapping[str, Stage] | None = None,
        specs: Sequence[StageSpec] = STAGES,
    ) -> None:
        """Build each stage from its entry in `options`, unless `stages` has one of that name."""
        options, stages = options or {}, stages or {}
        self.stages = {
            spec.name: stages.get(spec.name) or spec.build(options.get(spec.name, spec.options()))
            for spec in specs
        }
        self._runners = [Runner(spec, self.stages[spec.name]) for spec in specs]
        self._subscribers: dict[Topic[Any], list[Runner]] = defaultdict(list)
        for runner in self._runners:
            for topic in runner.spec.inputs:
                self._subscribers[topic].append(runner)
        self._now: float | None = None
        self._due: list[float] = []

    @property
    def encoders(self) -> list[Encoder]:
        """The encoders whose templates the gallery must hold."""
        return [stage.encoder for stage in self.stages.values() if hasattr(stage, "encoder")]

    def send(self, message: Message, now: float | None = None) -> list[Message]:
        """Advance to `now`, if given, deliver `message`, and return all that was published."""
        ticked = [] if now is None else self.advance(now)
        return ticked + self._deliver([message])[1:]

    def advance(self, now: float) -> list[Message]:
        """Run the ticks that are due by `now`, and return all that was published."""
        published: list[Message] = []
        if self._now is not None and now > self._now + _LONGEST_SILENCE:
            published += self._tick_until(self._now + _LONGEST_SILENCE)
        if self._now is None or not -JUMP_BACK < now - self._now <= _LONGEST_SILENCE:
            self._due = [now + runner.spec.tick_period for runner in self._runners]
        published += self._tick_until(now)
        self._now = now
        return published

    def _tick_until(self, end: float) -> list[Message]:
        published: list[Message] = []
        while (due := min(self._due)) <= end:
            index = self._due.index(due)
            self._due[index] += self._runners[index].spec.tick_period
            published += self._deliver(self._runners[index].tick(due), due)
        return published

    def _deliver(self, messages: Iterable[Message], now: float | None = None) -> list[Message]:
        if now is None:
            now = float("-inf") if self._now is None else self._now
        queue, delivered = deque(messages), []
        while queue:
            delivered.append(message := queue.popleft())
            for runner in self._subscribers[message.topic]:
                queue.extend(runner.receive(message, now))
                runner.catch_up()
        return delivered
