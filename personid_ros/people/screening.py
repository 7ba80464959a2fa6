"""Sorts one person's files into what is learned and what is left out."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from itertools import compress

from personid_ros.errors import InputError
from personid_ros.people.duplicate_check import largest_group, shipped_space, votes
from personid_ros.people.extraction import (
    EncoderFor,
    ExtractedSample,
    NothingToLearnError,
    Source,
    extract_samples,
)
from personid_ros.values import MODALITIES, Modality

# A second person with this share of the first one's votes leaves it open who is meant.
_TIE = 0.85
_TIE_IN_ONE_FILE = 0.4
# Fewer samples than this, unless they make up a file, are an accident and no second person.
_FEWEST = 3
# Less than this share of a file's samples is a blurred frame or a cough, and not worth a line.
_NOTABLE = 0.15
_USELESS: dict[Modality, str] = {
    "face": "its face is too blurred, dark or distorted to tell one person from another",
    "voice": "its speech is too distorted to tell one person from another",
}


@dataclass
class Screening:
    """What some files hold of one person. Each line of text names a file and a cause."""

    extracts: dict[Modality, list[ExtractedSample]] = field(default_factory=dict)
    left_out: list[str] = field(default_factory=list)
    unreadable: list[str] = field(default_factory=list)
    undecided: str = ""


def screen(
    paths: Iterable[Source], encoder_for: EncoderFor, consent: Collection[Modality]
) -> Screening:
    """Read the files, and keep the face and the voice that most of them share."""
    screening = Screening()
    found: list[ExtractedSample] = []
    for path in paths:
        try:
            found += _usable(screening, extract_samples(path, encoder_for, consent), encoder_for)
        except NothingToLearnError as error:  # noqa: PERF203
            screening.left_out.append(str(error))
        except InputError as error:
            screening.unreadable.append(str(error))
    # Faces come first, so that a video of someone else loses its speech too.
    for modality in MODALITIES:
        if extracts := [extract for extract in found if extract.sample.modality == modality]:
            foreign = _keep_one_person(screening, extracts, encoder_for)
            found = [extract for extract in found if extract.path not in foreign]
    return screening


def _usable(
    screening: Screening, extracts: list[ExtractedSample], encoder_for: EncoderFor
) -> list[ExtractedSample]:
    """Leave out those of one file's samples that could not tell people apart."""
    usable = []
    for modality in MODALITIES:
        if own := [extract for extract in extracts if extract.sample.modality == modality]:
            space = shipped_space(encoder_for(modality))
            kept = list(compress(own, space.usable([extract.sample for extract in own])))
            if not kept:
                screening.left_out.append(f"{own[0].path}: {_USELESS[modality]}")
            usable += kept
    return usable


def _keep_one_person(
    screening: Screening, extracts: list[ExtractedSample], encoder_for: EncoderFor
) -> set[Source]:
    modality = extracts[0].sample.modality
    encoder, weights = encoder_for(modality), votes(extracts)
    group = largest_group(extracts, weights, encoder)
    alone = len({extract.path for extract in extracts}) == 1
    if not group.all():
        rival = largest_group(extracts, weights * ~group, encoder)
        if weights[rival].sum() > weights[group].sum():
            group, rival = rival, group
        somebody = rival.sum() >= _FEWEST or weights[rival].sum() > _TIE
        tie = _TIE_IN_ONE_FILE if alone else _TIE
        if somebody and weights[rival].sum() >= tie * weights[group].sum():
            one, other = (next(compress(extracts, marks)).path for marks in (group, rival))
            where = f"{one} has" if one == other else f"{one} and {other} have"
            screening.undecided = (
                f"{where} two people's {modality}s, and neither is clearly the main one"
            )
            return set()
    others: dict[Source, float] = defaultdict(float)
    for extract, weight in compress(zip(extracts, weights, strict=True), ~group):
        others[extract.path] += weight
    foreign = {path for path, share in others.items() if share > 0.5 and not alone}
    for path, share in others.items():
        if share >= _NOTABLE:
            what = f"{path}: it has" if path in foreign else f"part of {path}: it may have"
            screening.left_out.append(f"{what} someone else's {modality}")
    if kept := [one for one in compress(extracts, group) if one.path not in foreign]:
        screening.extracts[modality] = kept
    return foreign
