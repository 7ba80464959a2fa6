"""List, check, rename, merge, forget, export and import the people that the robot knows.

A person is given by their full name, or by the ID that `list` shows. The running nodes see each
change within a second.

Example:
  personid people list
  personid people forget "Jane Miller" --yes
  personid people export everyone.db
  personid people prune --days 365
"""

import sys
from argparse import ArgumentParser, Namespace, RawDescriptionHelpFormatter
from collections.abc import Callable
from textwrap import dedent
from typing import Any

from personid_ros.cli import arguments
from personid_ros.cli.output import print_error, print_json, printable, progress
from personid_ros.errors import InputError
from personid_ros.people import retention, samples
from personid_ros.people.directory import ORDERS, Entry, entries_in, search
from personid_ros.people.names import find_person, split_name
from personid_ros.people.store import Store
from personid_ros.values import MODALITIES, Person

_SAMPLE_KEYS = ("sample_id", "modality", "seconds", "added_at")


def add_arguments(parser: ArgumentParser) -> None:
    """Declare each sub-command, with its function's docstring as its help."""
    commands = parser.add_subparsers(metavar="ACTION", required=True)

    def add(action: Callable[[Store, Namespace], None], *, asks: bool = False) -> ArgumentParser:
        summary, _, rest = (action.__doc__ or "").partition("\n")
        command = commands.add_parser(
            action.__name__.strip("_"),
            help=summary,
            description=f"{summary}\n{dedent(rest)}",
            formatter_class=RawDescriptionHelpFormatter,
        )
        command.set_defaults(action=action)
        arguments.add_store(command)
        arguments.add_json(command)
        if asks:
            command.add_argument("--yes", "-y", action="store_true", help="do not ask first")
        return command

    list_ = add(_list)
    list_.add_argument("words", nargs="*", metavar="WORD", help="parts of a name to search for")
    list_.add_argument("--sort", choices=ORDERS, default="name")
    show = add(_show)
    show.add_argument("person", nargs="+", metavar="NAME")
    show.add_argument(
        "--save", type=arguments.path, metavar="FOLDER", help="write them as PNG and WAV files"
    )
    check = add(_check)
    add_ = add(_add)
    add_.add_argument("person", metavar="NAME")
    add_.add_argument("paths", nargs="+", type=arguments.path, metavar="FILE_OR_FOLDER")
    add_.add_argument("--only", choices=MODALITIES, help="keep no more than this")
    remove = add(_remove, asks=True)
    remove.add_argument("person", metavar="NAME")
    remove.add_argument("sample", type=int, metavar="SAMPLE", help="its number, from `show`")
    rename = add(_rename)
    rename.add_argument("person", metavar="NAME")
    rename.add_argument("name", metavar="NEW_NAME")
    merge = add(_merge, asks=True)
    merge.add_argument("keep", metavar="NAME", help="the person who stays")
    merge.add_argument("duplicate", metavar="DUPLICATE", help="the same person, enrolled again")
    add(_forget, asks=True).add_argument("person", nargs="+", metavar="NAME")
    prune = add(_prune, asks=True)
    prune.add_argument("--days", type=int, help="default: forget_after_days of --params-file")
    prune.add_argument("--dry-run", action="store_true", help="list them, and erase nobody")
    arguments.add_params_file(prune)
    add(_history).add_argument("person", nargs="*", metavar="NAME", help="default: everyone")
    add(_undo, asks=True).add_argument("encounter", nargs="?", help="default: the latest")
    export = add(_export)
    export.add_argument("file", type=arguments.path, metavar="FILE")
    export.add_argument("people", nargs="*", metavar="NAME", help="default: everyone")
    import_ = add(_import)
    import_.add_argument("file", type=arguments.path, metavar="FILE")
    import_.add_argument(
        "--salvage", action="store_true", help="take what is whole from a damaged file"
    )
    for encoding in (check, add_, add(_rebuild)):
        arguments.add_backend(encoding)
        arguments.add_params_file(encoding)


def run(args: Namespace) -> int:
    """Run the sub-command."""
    args.action(Store(args.store), args)
    return 0


def print_person(person: Person, *, as_json: bool, **facts: Any) -> None:
    """Print one line about a person, which `facts` begin."""
    if as_json:
        print_json({"name": person.name, **vars(person), **facts})
    else:
        print(_line(person, facts))


def _line(person: Person, facts: dict[str, Any]) -> str:
    held = [modality for modality in MODALITIES if getattr(person, f"has_{modality}")]
    kept = " and ".join(held) or "name only"
    heard = "" if person.typed else "; name learned by ear"
    columns = [*map(str, facts.values()), person.person_id, f"{person.name} ({kept}{heard})"]
    return printable("  ".join(columns))


def _print_entry(entry: Entry, *, as_json: bool, **facts: Any) -> None:
    last_seen = entry.last_seen and entry.last_seen.isoformat()
    if as_json:
        print_person(entry.person, as_json=True, **facts, last_seen=last_seen)
    else:
        print(_line(entry.person, facts) + (f"  last seen {last_seen}" if last_seen else ""))


def _list(store: Store, args: Namespace) -> None:
    """Show everyone who is enrolled, and when they were last seen.

    Example:
      personid people list --json
      personid people list miller --sort recent
    """
    everyone = entries_in(store)
    for entry in (found := search(everyone, " ".join(args.words), args.sort)):
        _print_entry(entry, as_json=args.json)
    if not found:
        print_error("nobody has such a name" if everyone else f"nobody is enrolled in {store.path}")


def _show(store: Store, args: Namespace) -> None:
    """Show each face and piece of speech that is kept of a person.

    Example:
      personid people show "Jane Miller" --save jane/
    """
    person = find_person(store.people(), " ".join(args.person))
    if not (kept := samples.samples_of(store, person.person_id)):
        print_error(f"no face or speech is kept of {person.name}")
    for sample in kept:
        file = str(sample.save(args.save)) if args.save else None
        if args.json:
            facts = {key: getattr(sample, key) for key in _SAMPLE_KEYS}
            print_json({"person_id": person.person_id, **facts, "file": file})
        else:
            what = f"{sample.seconds:.1f} s of speech" if sample.seconds else "face"
            line = f"{sample.sample_id}  {what}, added {sample.added_at} UTC  {file or ''}"
            print(printable(line.strip()))


def _check(store: Store, args: Namespace) -> None:
    """Flag likely duplicates, samples of someone else, and enrolments too poor to work.

    Example:
      personid people check
    """
    from personid_ros.people.review import Reviewer, current

    found = Reviewer(store, arguments.encoders_from(args)).review(progress)
    people = {person.person_id: person for person in store.people()}
    for concern in (found := current(found, people)):
        name, sentence = people[concern.person_id].name, concern.sentence(people)
        if args.json:
            print_json({"name": name, **concern._asdict(), "text": sentence})
        else:
            sample = f" (sample {concern.sample_id})" if concern.sample_id else ""
            print(printable(f"{concern.kind}  {concern.person_id}  {name}: {sentence}{sample}"))
    if not found:
        print_error("nothing needs a look")


def _add(store: Store, args: Namespace) -> None:
    """Add photos, recordings or videos to a person. A bad file stops no other.

    Example:
      personid people add "Jane Miller" new.jpg hello.m4a
    """
    from personid_ros.people.enrollment import Enroller

    person = find_person(store.people(), args.person)
    consent = [args.only] if args.only else MODALITIES
    enroller = Enroller(store, arguments.encoders_from(args), consent=consent, progress=progress)
    outcome = enroller.from_files(person.person_id, args.paths, skip_unreadable=True)
    for note in outcome.notes:
        print_error(note)
    if outcome.person:
        print_person(outcome.person, as_json=args.json, status=outcome.status)
    if outcome.errors:
        raise InputError("; ".join(outcome.errors))


def _remove(store: Store, args: Namespace) -> None:
    """Erase one face or piece of speech of a person.

    Example:
      personid people remove "Jane Miller" 17
    """
    person = find_person(store.people(), args.person)
    sample = samples.sample_of(store, person.person_id, args.sample)
    _confirm(args, f"erase {sample.modality} sample {sample.sample_id} of {person.name}")
    samples.remove_sample(store, person.person_id, sample.sample_id)
    print_person(store.person(person.person_id), as_json=args.json, status="updated")


def _rename(store: Store, args: Namespace) -> None:
    """Change a person's name.

    Example:
      personid people rename "Jayne Millar" "Jane Miller"
    """
    person = find_person(store.people(), args.person)
    renamed = store.rename(person.person_id, *split_name(args.name))
    print_person(renamed, as_json=args.json, status="renamed")


def _merge(store: Store, args: Namespace) -> None:
    """Join two records of one person, under the first one's name.

    Example:
      personid people merge "Jane Miller" "Jayne Millar"
    """
    people = store.people()
    keep, duplicate = find_person(people, args.keep), find_person(people, args.duplicate)
    _confirm(args, f"merge {duplicate.name} into {keep.name}")
    merged = store.merge(keep.person_id, duplicate.person_id)
    print_person(merged, as_json=args.json, status="merged")


def _forget(store: Store, args: Namespace) -> None:
    """Erase a person's name, samples and templates.

    Example:
      personid people forget "Jane Miller" --yes
    """
    person = find_person(store.people(), " ".join(args.person))
    _confirm(args, f"forget {person.name}")
    print_person(store.forget(person.person_id), as_json=args.json, status="forgotten")


def _prune(store: Store, args: Namespace) -> None:
    """List those who have not been seen for more than so many days, and erase them.

    Example:
      personid people prune --days 365
    """
    options: Any = arguments.options_from(args)["people"]
    if options.store and arguments.path(options.store).resolve() != store.path.resolve():
        raise InputError(f"{args.params_file} is about {options.store}; give that as --store")
    if args.days is None and not options.forget_after_days:
        raise InputError("give --days, or a --params-file that sets forget_after_days")
    after_days = options.forget_after_days if args.days is None else args.days
    if not (listed := retention.overdue(store, after_days)):
        print_error(f"nobody has been away for more than {after_days} days")
        return
    for entry in listed:
        _print_entry(entry, as_json=args.json, status="overdue")
    if args.dry_run:
        return
    sys.stdout.flush()
    _confirm(args, "forget this person" if len(listed) == 1 else f"forget these {len(listed)}")
    for entry in retention.prune(store, after_days, [one.person.person_id for one in listed]):
        _print_entry(entry, as_json=args.json, status="forgotten")


def _history(store: Store, args: Namespace) -> None:
    """Show what the robot learned in each encounter, with the time in UTC.

    Example:
      personid people history
    """
    whose = find_person(store.people(), " ".join(args.person)).person_id if args.person else None
    for entry in store.encounters(whose):
        change = f"{'enrolled with' if entry.enrolled else 'learned'} {entry.samples} samples"
        facts = {"time": entry.time, "encounter": entry.encounter, "change": change}
        print_person(entry.person, as_json=args.json, **facts)


def _undo(store: Store, args: Namespace) -> None:
    """Take back what the robot learned in one encounter.

    Example:
      personid people undo
    """
    entries = store.added_in(args.encounter)
    steps = [
        f"forget {entry.person.name}"
        if entry.enrolled
        else f"erase {entry.samples} samples of {entry.person.name}"
        for entry in entries
    ]
    _confirm(args, " and ".join(steps))
    for entry in store.undo(entries[0].encounter):
        status = "forgotten" if entry.enrolled else "undone"
        print_person(entry.person, as_json=args.json, status=status)


def _export(store: Store, args: Namespace) -> None:
    """Write people to a new file, for another robot to import.

    Example:
      personid people export jane.db "Jane Miller"
    """
    from personid_ros.people.transfer import export_people

    if not (everyone := store.people()):
        raise InputError(f"nobody is enrolled in {store.path}")
    people = [find_person(everyone, name) for name in args.people] or list(everyone)
    export_people(store, args.file, people, progress)
    for person in people:
        print_person(person, as_json=args.json, status="exported")
    print_error(
        f"{args.file} is a personid store, for `personid people import`. It is an SQLite file "
        "that holds their names, faces and speech, unencrypted."
    )


def _import(store: Store, args: Namespace) -> None:
    """Add the people of an export, or of another robot's store.

    Example:
      personid people import jane.db
    """
    from personid_ros.people.transfer import import_people, namesakes_of

    imported = import_people(store, args.file, progress, salvage=args.salvage)
    for person, status in imported.items():
        print_person(person, as_json=args.json, status=status)
    newcomers = [person for person, status in imported.items() if status == "imported"]
    for person, other in namesakes_of(newcomers, store.people()):
        print_error(
            f"{person.name} was here already; if they are one person, run"
            f" `personid people merge {other.person_id} {person.person_id}`"
        )


def _rebuild(store: Store, args: Namespace) -> None:
    """Build the templates for a back end now, rather than when it is first used.

    Example:
      personid people rebuild --backend neural
    """
    encoder_for = arguments.encoders_from(args)
    for modality in MODALITIES:
        if any(getattr(person, f"has_{modality}") for person in store.people()):
            encoder = encoder_for(modality)
            built = store.count_missing(modality, encoder.key)
            store.gallery([encoder], progress)
            if args.json:
                print_json({"modality": modality, "encoder": encoder.key, "built": built})
            else:
                print(f"{modality}: built {built} templates for {encoder.key}")


def _confirm(args: Namespace, deed: str) -> None:
    if args.yes:
        return
    if not sys.stdin.isatty():
        raise InputError(f"to {deed} for good, add --yes")
    print(f"Really {printable(deed)}? This cannot be undone. [y/N] ", end="", file=sys.stderr)
    sys.stderr.flush()
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        raise InputError("nothing was changed")
