"""Measure accuracy on a labelled bag, or on simulated visits, conversations or dialogues.

Labels are a CSV file with the columns start, end and name: seconds from the start of the bag,
and an enrolled name or `unknown`.

Example:
  personid evaluate --faces photos/ --voices speech/ --report scores.html
  personid evaluate --faces photos/ --voices speech/ --condition clean --keep suite/
  personid evaluate suite/bag --labels suite/labels.csv --store suite/people.db --strict
  personid evaluate --videos talking/ --condition two listener/masked
  personid evaluate --dialogues
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Collection
from difflib import get_close_matches
from typing import TYPE_CHECKING

from personid_ros.cli import arguments, staging
from personid_ros.cli.output import print_error, print_json, progress
from personid_ros.errors import InputError
from personid_ros.scoring.methods import METHODS

if TYPE_CHECKING:
    from personid_ros.evaluation.outcomes import Results


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the command's arguments."""
    add = parser.add_argument
    add("bag", type=arguments.path, nargs="?", help="a bag to score, with --labels")
    add("--labels", type=arguments.path, metavar="FILE.csv", help="who visits the bag when")
    arguments.add_store(parser)
    arguments.add_bag_topics(parser)
    add(
        "--strict", action="store_true", help="exit 1 unless every visit ends right, never misnamed"
    )
    add("--dialogues", action="store_true", help="score the user model on simulated dialogues")
    add("--condition", nargs="+", metavar="NAME", help="conditions to simulate (default: all)")
    add(
        "--visits",
        type=staging.count,
        metavar="N",
        help="for each condition (default: 64; with --videos, one for each person)",
    )
    add("--store-sizes", type=staging.count, nargs="+", default=[1, 2, 5, 25], metavar="N")
    add("--compare", action="store_true", help="also run the paper's method and two baselines")
    add("--cross-validate", action="store_true", help="refit on half the people, score the others")
    add("--takes", type=staging.count, default=3, metavar="N", help="as in `calibrate`, for that")
    add(
        "--keep", type=arguments.path, metavar="DIR", help="save simulated visits as a labelled bag"
    )
    staging.add_staging(parser)


def run(args: Namespace) -> int:
    """Evaluate, and print the figures."""
    from personid_ros.evaluation import tables
    from personid_ros.offline.report import write_report

    if sum(map(bool, (args.bag, args.dialogues, args.videos, args.faces or args.voices))) != 1:
        raise InputError(
            "give one of: a bag with --labels, --faces with --voices, --videos, --dialogues"
        )
    if args.videos:
        return _conversations(args)
    if args.dialogues:
        return _dialogues(args)
    results = _bag(args) if args.bag else _staged(args)
    if args.json:
        for record in tables.records(results):
            print_json(record)
    else:
        staging.print_tables(tables.tables(results))
    if args.report:
        write_report(args.report, "Evaluation", [*tables.tables(results), *tables.charts(results)])
    users = [visit.layers["user"] for visits in results.values() for visit in visits]
    failed = sum(user.answered and (user.wrong_name or not user.right_at_end) for user in users)
    if args.strict and failed:
        print_error(f"{failed} of {len(users)} visits were misnamed or did not end right")
        return 1
    return 0


def _dialogues(args: Namespace) -> int:
    from personid_ros.evaluation.dialogues import evaluate
    from personid_ros.offline.report import write_report

    found = evaluate(args.visits) if args.visits else evaluate()
    if args.json:
        for table in found:
            for row in table.rows:
                print_json({"table": table.title, **dict(zip(table.header, row, strict=True))})
    else:
        staging.print_tables(found)
    if args.report:
        write_report(args.report, "Simulated dialogues", found)
    return 0


def _conversations(args: Namespace) -> int:
    from personid_ros.evaluation import conversations
    from personid_ros.evaluation.metrics import as_json
    from personid_ros.offline.report import write_report

    names, options = _conditions(args, conversations.SETTINGS), arguments.options_from(args)
    cache, talkers = staging.cache_from(args, options), staging.talkers_from(args)
    repeats, folded = args.visits or len(talkers) or 1, args.cross_validate
    outcomes = conversations.evaluate(
        names, cache, talkers, options, repeats, cross_validate=folded, progress=progress
    )
    if args.json:
        for record in conversations.records(outcomes):
            print_json({key: as_json(value) for key, value in record.items()})
    else:
        staging.print_tables(conversations.tables(outcomes))
    if args.report:
        write_report(args.report, "Conversations", conversations.tables(outcomes))
    every = [one for found in outcomes.values() for one in found]
    if args.strict and (failed := sum(one.user_misnamed or any(one.misnamed) for one in every)):
        print_error(f"{failed} of {len(every)} conversations had a wrong name")
        return 1
    return 0


def _conditions(args: Namespace, known: Collection[str]) -> list[str]:
    for name in set(args.condition or ()) - set(known):
        near = get_close_matches(name, known, 1) or known
        raise InputError(f"there is no condition {name!r}; try {', '.join(near)}")
    return list(args.condition or known)


def _bag(args: Namespace) -> "Results":
    from personid_ros.evaluation.labelled_bag import score_bag
    from personid_ros.evaluation.labels import read_labels
    from personid_ros.evaluation.outcomes import Result
    from personid_ros.offline.replay import load_pipeline
    from personid_ros.people.store import Store

    if not args.labels:
        raise InputError("a bag needs --labels FILE.csv, with the columns start, end and name")
    store, options = Store(args.store), arguments.options_from(args)
    pipeline, people = load_pipeline(store, options), store.people()
    labels = read_labels(args.labels, people)
    with arguments.bag_from(args) as bag:
        visits = score_bag(progress(bag, "Replaying", len(bag)), labels, pipeline, options)
        return {("bag", args.bag.resolve().name): [Result(len(people), one) for one in visits]}


def _staged(args: Namespace) -> "Results":
    from personid_ros.evaluation.experiment import Plan, evaluate
    from personid_ros.evaluation.labelled_bag import keep_bag
    from personid_ros.evaluation.simulation.conditions import CONDITIONS

    names = _conditions(args, CONDITIONS)
    options = arguments.options_from(args)
    cache, dataset = staging.cache_from(args, options), staging.dataset_from(args)
    if args.keep:
        keep_bag(args.keep, cache, dataset, [CONDITIONS[name] for name in names], args.visits or 4)
        args.bag, args.labels = args.keep / "bag", args.keep / "labels.csv"
        args.store = args.keep / "people.db"
        return _bag(args)
    rivals = tuple(METHODS) if args.compare else ()
    plan = Plan(names, args.visits or 64, args.store_sizes, rivals, args.cross_validate, args.takes)
    return evaluate(plan, cache, dataset, options, progress)
