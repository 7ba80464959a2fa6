"""Decides which face each voice belongs to, or that it is someone's off camera."""

import math

import numpy as np

from personid_ros.fusion.logit import log_odds, log_sum
from personid_ros.fusion.open_set import Population
from personid_ros.fusion.tracks import Face, Voice, lips_show, recognised
from personid_ros.values import NBest

# Log odds against someone off camera, before any evidence.
_IN_VIEW = 3.5
_CAME_LATER = -1.5  # for a face that missed the turn, which only agreement on identity can bind
_KEPT_SILENT = -3.0  # for lips that moved with another voice, and hardly with this one
_SENTENCE = 1.2  # seconds of speech that nobody says with a still jaw
# The score that a voice needs to be given a recognised face's name. It is a score, not evidence,
# so that no refit can lower it.
_TO_LEND = {"neural": 0.39, "classic": 0.25}
_ODDS_PER_SCORE = 22.0
# More log odds for speech that is garbled more often than it is someone else's, and for a mouth
# that moved in time.
_ALLOWANCES = {"Noise": 14.0, "Narrow": 3.0}
_SHORT_ALLOWANCE = (0.38, 0.5, 0.56), (0.0, 3.6, 10.0)  # by `Short`: at 1.6, 1 and 0.8 s
_MOST_IF_STILL = 2.5  # for garbled speech, if the lips were seen still
_SEEN_STILL = -1.5  # log odds that such a stranger spoke
_MOUTH_ALLOWANCE = 1.3  # times the square of its evidence beyond chance
_STIRRING = 1.0  # the evidence that a mouth can get by chance


def bind(
    voice: Voice,
    heard: NBest,
    faces: list[tuple[Face, NBest]],
    population: Population,
    *,
    absolute: bool,
) -> None:
    """Set the voice's owner and certainty, from mouths and from agreement on identity.

    Only `absolute` scores can be held against the bar for lending a name.
    """
    widths = sum(face.report.box.width for face, _ in faces) or 1.0
    odds = {"": 0.0}
    voice.stranger_in_view = 0.0
    for face, seen in faces:
        track = face.report.track
        voice_is_known = population.has_voice(recognised(seen))
        mouth = voice.mouths.get(track, 0.0)
        still = mouth < 0 and lips_show(seen)
        prior = _IN_VIEW + mouth if track in voice.mouths else _CAME_LATER
        listened = track in voice.unmoved and voice.seconds >= _SENTENCE and lips_show(seen)
        if listened and not voice_is_known:
            prior = _KEPT_SILENT
        prior += math.log(max(face.report.box.width / widths, 1e-3))
        odds[track] = prior + population.agreement(seen, heard)
        voice.stranger_in_view += math.exp(prior + _SEEN_STILL * still) * population.stranger(seen)
        if absolute and heard.hypotheses and voice_is_known:
            odds[track] = min(odds[track], _fit_to_lend(seen, heard, mouth, still=still))
    voice.owner = max(odds, key=odds.__getitem__)
    voice.certainty = math.exp(odds[voice.owner] - log_sum(list(odds.values())))
    if not voice.owner:
        there = (seen for face, seen in faces if face.report.track in voice.mouths)
        voice.listeners.update(filter(None, map(recognised, there)))


def _fit_to_lend(seen: NBest, heard: NBest, mouth: float, *, still: bool) -> float:
    """Being in view is not enough for a recognised face, because a mistake is a wrong name."""
    scores = {one.person_id: one.score for one in heard.hypotheses}
    score = scores.get(recognised(seen), min(*scores.values(), 0.0))
    garbled = log_odds(_ALLOWANCES, heard.quality) + float(
        np.interp(heard.quality.get("Short", 0.0), *_SHORT_ALLOWANCE)
    )
    if still:
        garbled = min(garbled, _MOST_IF_STILL)
    lips = _MOUTH_ALLOWANCE * max(mouth - _STIRRING, 0.0) ** 2
    return _ODDS_PER_SCORE * (score - _TO_LEND[heard.backend]) + garbled + lips
