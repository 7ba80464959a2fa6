"""Run a bag through the whole chain, and print who the robot would believe it is talking to.

It needs no ROS, and gives the same output every time. With --json, every message of
/personid/user is printed; without it, each change of answer. --show people does the same for
everyone present, and --show utterances prints each turn of speech with its speaker.

Example:
  personid replay visits/ --report visits.html
  personid replay visits/ --show utterances
  personid replay visits/ --live    # into a running `personid bringup camera:=none ...`
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Iterator
from itertools import groupby

from personid_ros import topics
from personid_ros.cli import arguments
from personid_ros.cli.answers import (
    in_words,
    summarize_present,
    summarize_utterance,
    utterance_in_words,
)
from personid_ros.cli.output import print_json, progress
from personid_ros.errors import InputError
from personid_ros.topics import Message
from personid_ros.values import People, Utterance

_SHOWN = {topic.name: topic for topic in (topics.USER, topics.PEOPLE, topics.UTTERANCES)}


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument("bag", type=arguments.path, help="a bag's folder, or an .mcap or .db3 file")
    arguments.add_bag_topics(parser)
    arguments.add_store(parser)
    arguments.add_backend(parser)
    arguments.add_params_file(parser)
    arguments.add_json(parser)
    parser.add_argument("--show", choices=_SHOWN, default="user", help="what to print")
    parser.add_argument(
        "--report", type=arguments.report_path, metavar="FILE.html", help="also write a timeline"
    )
    parser.add_argument("--report-faces", action="store_true", help="put faces in the report")
    parser.add_argument(
        "--live", action="store_true", help="play into the running graph, which has its own store"
    )
    arguments.add_graph(parser)


def run(args: Namespace) -> int:
    """Replay the bag."""
    from personid_ros.offline.report import write_report
    from personid_ros.offline.report.trace import Trace

    _check(args)
    trace = Trace(faces=args.report_faces)
    with arguments.bag_from(args) as bag:
        inputs = progress(bag, "Replaying", len(bag))
        play = _live if args.live else _offline
        published = play(trace.inputs(inputs) if args.report else inputs, args)
        if args.report:
            published = trace.outputs(published)
        values = (value for topic, value in published if topic is _SHOWN[args.show])
        if args.show == "utterances":
            _print_utterances(values, as_json=args.json)
        elif args.show == "people":
            _print_people(values, as_json=args.json, by_track=True)
        else:
            alone = (People(user.stamp, (user,)) for user in values)
            _print_people(alone, as_json=args.json, by_track=False)
    if args.report:
        write_report(args.report, f"Replay of {args.bag.resolve().name}", trace.sections())
    return 0


def _print_people(answers: Iterable[People], *, as_json: bool, by_track: bool) -> None:
    if as_json:
        for person in (one for answer in answers for one in answer.people):
            print_json({"t": round(person.stamp, 6), **summarize_present(person)})
        return
    start, shown = None, None
    for stamp, steps in groupby(answers, lambda answer: answer.stamp):
        *_, answer = steps
        start = stamp if start is None else start
        tracks = [f"{one.presence.track}: " * by_track for one in answer.people]
        if (state := (tracks, [(one.status, one.person_id) for one in answer.people])) != shown:
            shown, words = state, map(str.__add__, tracks, map(in_words, answer.people))
            print(f"{stamp - start:8.2f} s  {'; '.join(words) or 'nobody'}", flush=True)


def _print_utterances(revisions: Iterable[Utterance], *, as_json: bool) -> None:
    utterances = sorted({one.id: one for one in revisions}.values(), key=lambda one: one.stamp)
    for one in utterances:
        if as_json:
            print_json({"t": round(one.stamp, 6), **summarize_utterance(one)})
        else:
            start, end = one.start - utterances[0].start, one.stamp - utterances[0].start
            print(f"{start:8.2f} to {end:.2f} s  {utterance_in_words(one)}")


def _check(args: Namespace) -> None:
    if args.report_faces and not args.report:
        raise InputError("--report-faces needs --report FILE.html")
    if args.live and (args.backend or args.params_file):
        raise InputError("with --live, the running graph's own back end and parameters apply")


def _offline(inputs: Iterable[tuple[float, Message]], args: Namespace) -> Iterator[Message]:
    from personid_ros.offline.replay import load_pipeline, replay
    from personid_ros.people.store import Store

    pipeline = load_pipeline(Store(args.store), arguments.options_from(args), progress)
    return replay(inputs, pipeline)


def _live(inputs: Iterable[tuple[float, Message]], args: Namespace) -> Iterator[Message]:
    from personid_ros.nodes.clients.client import connect
    from personid_ros.nodes.clients.player import Player
    from personid_ros.offline.replay import then_silence
    from personid_ros.offline.report.trace import TRACED

    with connect("replay", namespace=args.namespace, network=args.network) as client:
        player = Player(client, TRACED if args.report else [_SHOWN[args.show]])
        messages = (message for _, message in then_silence(inputs, 0.5))
        yield from player.play(messages, linger=0.3)
