"""Sorts one person's files into what is learned and what is left out."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from itertools import compress

from personid_ros.errors import InputError
from personid_ros.people.findings import (
    EncoderFor,
    Finding,
    NothingToLearnError,
    Source,
    findings_in,
)
from personid_ros.people.likeness import largest_group, limits_of, votes
from personid_ros.values import MODALITIES, Modality

# A second person with this share of the first one's votes leaves it open who is meant.
_TIE = 0.85
_TIE_IN_ONE_FILE = 0.4
# Fewer findings than this, unless they make up a file, are an accident and no second person.
_FEWEST = 3
# Less than this share of a file's findings is a blurred frame or a cough, and not worth a line.
_NOTABLE = 0.15


@dataclass
class Screening:
    """What some files hold of one person. Each line of text names a file and a cause."""

    findings: dict[Modality, list[Finding]] = field(default_factory=dict)
    left_out: list[str] = field(default_factory=list)
    unreadable: list[str] = field(default_factory=list)
    undecided: str = ""


def screen(
    paths: Iterable[Source], encoder_for: EncoderFor, consent: Collection[Modality]
) -> Screening:
    """Read the files, and keep the face and the voice that most of them share."""
    screening = Screening()
    found: list[Finding] = []
    for path in paths:
        try:
            found += findings_in(path, encoder_for, consent)
        except NothingToLearnError as error:  # noqa: PERF203
            screening.left_out.append(str(error))
        except InputError as error:
            screening.unreadable.append(str(error))
    # Faces come first, so that a video of someone else loses its speech too.
    for modality in MODALITIES:
        if findings := [finding for finding in found if finding.sample.modality == modality]:
            foreign = _keep_one_person(screening, findings, encoder_for)
            found = [finding for finding in found if finding.path not in foreign]
    return screening


def _keep_one_person(
    screening: Screening, findings: list[Finding], encoder_for: EncoderFor
) -> set[Source]:
    modality = findings[0].sample.modality
    limits, weights = limits_of(encoder_for(modality)), votes(findings)
    group = largest_group(findings, weights, limits)
    alone = len({finding.path for finding in findings}) == 1
    if not group.all():
        rival = largest_group(findings, weights * ~group, limits)
        if weights[rival].sum() > weights[group].sum():
            group, rival = rival, group
        somebody = rival.sum() >= _FEWEST or weights[rival].sum() > _TIE
        tie = _TIE_IN_ONE_FILE if alone else _TIE
        if somebody and weights[rival].sum() >= tie * weights[group].sum():
            one, other = (next(compress(findings, marks)).path for marks in (group, rival))
            where = f"{one} has" if one == other else f"{one} and {other} have"
            screening.undecided = (
                f"{where} two people's {modality}s, and neither is clearly the main one"
            )
            return set()
    others: dict[Source, float] = defaultdict(float)
    for finding, weight in compress(zip(findings, weights, strict=True), ~group):
        others[finding.path] += weight
    foreign = {path for path, share in others.items() if share > 0.5 and not alone}
    for path, share in others.items():
        if share >= _NOTABLE:
            what = f"{path}: it has" if path in foreign else f"part of {path}: it may have"
            screening.left_out.append(f"{what} someone else's {modality}")
    if kept := [one for one in compress(findings, group) if one.path not in foreign]:
        screening.findings[modality] = kept
    return foreign
