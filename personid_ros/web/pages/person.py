"""The pages about one person. Whatever erases has a page that asks, whose form does it."""

import io

from flask import Blueprint, abort, redirect, render_template, request, send_file, url_for
from flask.typing import ResponseReturnValue

from personid_ros.errors import InputError
from personid_ros.people import samples
from personid_ros.people.directory import Entry, entries_in, search
from personid_ros.people.names import split_name
from personid_ros.people.rows import MOST_SAMPLES
from personid_ros.web.pages.enroll import enroll_upload
from personid_ros.web.pages.people import PAGE_SIZE, download
from personid_ros.web.site import site

pages = Blueprint("person", __name__, url_prefix="/people/<person_id>")


@pages.get("")
def show(person_id: str, name_error: str = "") -> str:
    """Show a person with their samples, flags and history."""
    entry, everyone = _entry(person_id), site().everyone()
    return render_template(
        "person.html",
        entry=entry,
        person=entry.person,
        samples=samples.samples_of(site().store, person_id),
        encounters=site().store.encounters(person_id)[::-1],
        people=everyone.people,
        flags=site().flags(everyone),
        name_error=name_error,
    )


@pages.get("/portrait", defaults={"sample_id": None})
@pages.get("/samples/<int:sample_id>")
def sample(person_id: str, sample_id: int | None) -> ResponseReturnValue:
    """Send a face as a picture, or speech as a recording."""
    found = _sample(person_id, sample_id)
    return send_file(io.BytesIO(found.as_file()), download_name=found.filename)


@pages.route("/samples/<int:sample_id>/remove", methods=["GET", "POST"])
def remove(person_id: str, sample_id: int) -> ResponseReturnValue:
    """Erase one sample."""
    found = _sample(person_id, sample_id)
    if request.method != "POST":
        return render_template("remove.html", person=_entry(person_id).person, sample=found)
    samples.remove_sample(site().store, person_id, sample_id)
    return _back_to(person_id, "removed")


@pages.post("/files")
def add_files(person_id: str) -> ResponseReturnValue:
    """Add uploaded files."""
    return enroll_upload(_entry(person_id).person.person_id)


@pages.post("/rename")
def rename(person_id: str) -> ResponseReturnValue:
    """Change the name, or show the page again with what is wrong with it."""
    try:
        site().store.rename(person_id, *split_name(request.form.get("name", "")))
    except InputError as error:
        return show(person_id, str(error)), 400
    return _back_to(person_id, "renamed")


@pages.get("/merge")
def choose_duplicate(person_id: str) -> str:
    """Search for the other record of this person."""
    words = request.args.get("q", "").strip()
    others = (entry for entry in site().everyone().entries if entry.person.person_id != person_id)
    found = search(others, words)
    return render_template(
        "choose_duplicate.html",
        person=_entry(person_id).person,
        entries=found[:PAGE_SIZE],
        found=len(found),
        words=words,
    )


@pages.route("/merge/<duplicate_id>", methods=["GET", "POST"])
def merge(person_id: str, duplicate_id: str) -> ResponseReturnValue:
    """Join another record to this one."""
    keep, duplicate = _entry(person_id), _entry(duplicate_id)
    if request.method != "POST":
        return render_template(
            "merge.html", person=keep.person, keep=keep, duplicate=duplicate, most=MOST_SAMPLES
        )
    site().store.merge(person_id, duplicate_id)
    return _back_to(person_id, "merged")


@pages.route("/undo/<encounter>", methods=["GET", "POST"])
def undo(person_id: str, encounter: str) -> ResponseReturnValue:
    """Take back what one encounter added."""
    person = _entry(person_id).person
    if request.method != "POST":
        return render_template("undo.html", person=person, added=site().store.added_in(encounter))
    undone = site().store.undo(encounter)
    if any(one.enrolled and one.person.person_id == person_id for one in undone):
        return redirect(url_for("people.index", done="forgotten"), 303)
    return _back_to(person_id, "undone")


@pages.post("/export")
def export(person_id: str) -> ResponseReturnValue:
    """Download this person."""
    return download([_entry(person_id).person], f"{person_id}.db")


@pages.route("/forget", methods=["GET", "POST"])
def forget(person_id: str) -> ResponseReturnValue:
    """Erase this person."""
    entry = _entry(person_id)
    if request.method != "POST":
        return render_template("forget.html", person=entry.person, entry=entry)
    site().store.forget(person_id)
    return redirect(url_for("people.index", done="forgotten"), 303)


def _entry(person_id: str) -> Entry:
    try:
        return entries_in(site().store, person_id)[0]
    except InputError:
        abort(404)


def _sample(person_id: str, sample_id: int | None) -> samples.StoredSample:
    try:
        return samples.sample_of(site().store, person_id, sample_id)
    except InputError:
        abort(404)


def _back_to(person_id: str, done: str) -> ResponseReturnValue:
    return redirect(url_for(".show", person_id=person_id, done=done), 303)
