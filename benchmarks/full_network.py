"""The belief network with a state for every person and name, to check and time the reduced one."""

import numpy as np
from pgmpy.factors.discrete import TabularCPD
from pgmpy.inference import VariableElimination
from pgmpy.models import DiscreteBayesianNetwork

from personid_ros.belief import likelihoods as edges
from personid_ros.belief import network
from personid_ros.belief.dialogue_evidence import DialogueEvidence
from personid_ros.belief.likelihoods import Weights
from personid_ros.belief.options import UserModelOptions
from personid_ros.belief.roster import PARTS
from personid_ros.papers.belief_network import Published, equation_1
from personid_ros.values import Hypothesis, NBest


def full_posterior(evidence: DialogueEvidence, nbest: NBest, options: UserModelOptions) -> Weights:
    """Return the probability of each person in the roster, and last that of `unknown`."""
    count = len(evidence.roster.people)
    everyone = np.arange(count)
    stranger = evidence.variant.stranger_prior(count, options)
    prior = np.append(np.full(count, (1 - stranger) / count), stranger)
    borrowed = network.borrowed_share(evidence)
    whose_name = (1 - borrowed) * np.eye(count + 1)
    whose_name[:count] += borrowed / count
    tables = [TabularCPD("ID", count + 1, prior[:, None]), _edge("ID", "Name", whose_name)]
    observed = [
        ("ID", _mmid(evidence, nbest, options)),
        ("ID", network.id_verdicts(evidence, everyone)),
        ("Name", network.name_verdicts(evidence, everyone)),
    ]
    for part, node in zip(PARTS, ("FirstName", "LastName"), strict=True):
        if heard := evidence.heard[part]:
            index = evidence.roster.parts[part]
            outside, shares = edges.outside_names(heard)
            tables.append(_edge("Name", node, _names_table(evidence, part, shares)))
            for column, one in enumerate(heard):
                grades = np.append([one.name.match(own) for own in index.names], outside[:, column])
                observed.append((node, evidence.variant.name_likelihood(one, grades)))
    states = {}
    for number, (parent, likelihood) in enumerate(observed):
        seen = likelihood / likelihood.max()
        tables.append(_edge(parent, f"observation {number}", np.stack([seen, 1 - seen])))
        states[f"observation {number}"] = 0
    model = DiscreteBayesianNetwork([(one.variables[1], one.variable) for one in tables[1:]])
    model.add_cpds(*tables)
    answer = VariableElimination(model).query(["ID"], states, show_progress=False)
    return np.asarray(answer.values)


def _edge(parent: str, child: str, table: Weights) -> TabularCPD:
    return TabularCPD(child, len(table), table, [parent], [table.shape[1]])


def _names_table(evidence: DialogueEvidence, part: int, outside_shares: Weights) -> Weights:
    index, people = evidence.roster.parts[part], evidence.roster.people
    counts = np.bincount(index.rows) * ~index.missing
    population = np.append(counts, edges.NAME_PRIOR_PEOPLE * outside_shares)
    table = np.tile(population[:, None] / population.sum(), len(people) + 1)
    for column, (person, row) in enumerate(zip(people, index.rows, strict=True)):
        if not index.missing[row]:
            trust = edges.TYPED_TRUST if person.typed else edges.EAR_TRUST
            table[:, column] *= 1 - trust
            table[row, column] += trust
    return table


def _mmid(evidence: DialogueEvidence, nbest: NBest, options: UserModelOptions) -> Weights:
    listed = {one.person_id: one for one in nbest.hypotheses}
    everyone = [
        listed.get(one.person_id)
        or Hypothesis("", 0.0, one.has_face * nbest.face_rest, one.has_voice * nbest.voice_rest)
        for one in evidence.roster.people
    ]
    if isinstance(evidence.variant, Published):
        unknown = 1 - nbest.confidence if options.open_set else 0.0
        return equation_1([*(one.score for one in everyone), unknown], nbest.confidence)
    ratios = np.exp([one.face + one.voice for one in everyone])
    capped = np.minimum(ratios, edges.REJECTED_ODDS * len(everyone))
    return np.append(np.where(evidence.rejected, capped, ratios), 1.0)
