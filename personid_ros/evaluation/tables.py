"""Lays an evaluation's results out as records, tables and charts."""

from collections.abc import Iterator, Sequence
from dataclasses import fields
from typing import Any

from personid_ros.evaluation.metrics import (
    Figures,
    as_cell,
    as_json,
    figures,
    guesses_of,
    reliability,
)
from personid_ros.evaluation.outcomes import LAYERS, Result, Results
from personid_ros.evaluation.roc import roc
from personid_ros.offline.report import Chart, Section, Table

_ALL = "all"
_RATES = "Rates give the count and Wilson's 95% interval, which takes visits to be independent."
_HEADER = (
    "Right at the end",
    "Wrong name ever",
    "Strangers found",
    "Recognition rate",
    "Time to name, s",
    "Calibration error",
    "Confidence: right",
    "wrong",
    "unknown",
)


def records(results: Results) -> Iterator[dict[str, Any]]:
    """One record for each method, condition and layer, and for each store size."""
    for method, condition, store, layer, found in _rows(results):
        values = {field.name: as_json(getattr(found, field.name)) for field in fields(found)}
        yield {"method": method, "condition": condition, "store": store, "layer": layer} | values


def tables(results: Results) -> list[Table]:
    """For each method, its last layer by condition and by store size, then every layer."""
    rows = list(_rows(results))
    laid_out = []
    for method in dict.fromkeys(method for method, _ in results):
        own = [row[1:] for row in rows if row[0] == method]
        last = own[-1][2]
        brief = [(c, store, x) for c, store, layer, x in own if layer == last]
        by_condition = [(c, *_cells(x)[:6]) for c, store, x in brief if store is None]
        by_store = [(store, *_cells(x)[:6]) for _, store, x in brief if store is not None]
        by_layer = [(c, layer, *_cells(x)) for c, store, layer, x in own if store is None]
        laid_out += [
            Table(f"{method}: {last}", ("Condition", *_HEADER[:6]), by_condition, _RATES),
            Table(f"{method}: {last} by store", ("People", *_HEADER[:6]), by_store),
            Table(f"{method}: every layer", ("Condition", "Layer", *_HEADER), by_layer),
        ]
    return laid_out


def charts(results: Results) -> list[Section]:
    """For each method, how far each layer's confidence can be trusted."""
    drawn: list[Section] = []
    for method, visits in _pooled(results).items():
        guesses = {layer: guesses_of(one.layers[layer] for one in visits) for layer in LAYERS}
        guesses = {layer: own for layer, own in guesses.items() if len({r for _, r in own}) > 1}
        bins = {layer: reliability(own) for layer, own in guesses.items()}
        lines = {layer: ([b[0] for b in own], [b[1] for b in own]) for layer, own in bins.items()}
        curves = {layer: roc(own) for layer, own in guesses.items()}
        drawn += [
            Chart(f"{method}: reliability", "Confidence", "Share right", lines, diagonal=True),
            Chart(f"{method}: ROC", "False positive rate", "True positive rate", curves),
        ]
    return drawn


def _pooled(results: Results) -> dict[str, list[Result]]:
    pooled: dict[str, list[Result]] = {}
    for (method, _), visits in results.items():
        pooled.setdefault(method, []).extend(visits)
    return pooled


def _rows(results: Results) -> Iterator[tuple[str, str, int | None, str, Figures]]:
    for method, everything in _pooled(results).items():
        groups: list[tuple[str, int | None, Sequence[Result]]] = [
            (condition, None, visits)
            for (own, condition), visits in results.items()
            if own == method
        ]
        if len(groups) > 1:
            groups.append((_ALL, None, everything))
        for size in sorted({visit.store for visit in everything}):
            groups.append((_ALL, size, [visit for visit in everything if visit.store == size]))  # noqa: PERF401
        for condition, store, visits in groups:
            for layer in LAYERS:
                outcomes = [visit.layers[layer] for visit in visits]
                if any(outcome.answered for outcome in outcomes):
                    yield method, condition, store, layer, figures(outcomes)


def _cells(found: Figures) -> list[str]:
    return [as_cell(getattr(found, field.name)) for field in fields(found)]
