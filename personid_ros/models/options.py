"""Parameters of the stages that run a neural model."""

from dataclasses import dataclass

from personid_ros.core.parameter import Options, parameter

BACKENDS = ("auto", "neural", "classic", "paper")


@dataclass(frozen=True)
class RuntimeOptions(Options):
    """How onnxruntime runs the models."""

    provider: str = parameter("CPUExecutionProvider", "onnxruntime's execution provider.")
    threads: int = parameter(1, "How many threads onnxruntime uses for each model.", within=(1, 64))
