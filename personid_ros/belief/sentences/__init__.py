"""Reads what a speech recogniser's sentence says of the speaker's own name."""

from personid_ros.belief.sentences.language import languages
from personid_ros.belief.sentences.reader import LONGEST_SENTENCE, read_sentence

__all__ = ["LONGEST_SENTENCE", "languages", "read_sentence"]
