"""Scores the user model on simulated dialogues, with name errors from a real recogniser."""

from personid_ros.evaluation.dialogues.tables import evaluate

__all__ = ["evaluate"]
