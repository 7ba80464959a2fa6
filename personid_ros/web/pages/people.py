"""The pages about everyone: the list, the export, and pruning."""

import os
import tempfile
from collections.abc import Sequence
from pathlib import Path

from flask import Blueprint, redirect, render_template, request, send_file, url_for
from flask.typing import ResponseReturnValue

from personid_ros.errors import InputError
from personid_ros.people import retention
from personid_ros.people.directory import ORDERS, search
from personid_ros.people.samples import first_faces
from personid_ros.people.transfer import exported
from personid_ros.values import Person
from personid_ros.web.pictures import inline
from personid_ros.web.site import site

PAGE_SIZE = 48
_MOST_PRUNED = 500  # at a time, so that all of them can be listed first
_USUAL_DAYS = "365"

pages = Blueprint("people", __name__)


@pages.get("/")
def index() -> str:
    """List a page of those whom the search finds."""
    everyone = site().everyone()
    words, order = request.args.get("q", "").strip(), request.args.get("sort", "name")
    found = search(everyone.entries, words, order)
    flags = site().flags(everyone)
    if flagged := request.args.get("flagged"):
        found = [entry for entry in found if entry.person.person_id in flags.by_person]
    last = max(-(-len(found) // PAGE_SIZE), 1)
    page = min(max(request.args.get("page", 1, type=int), 1), last)
    entries = found[(page - 1) * PAGE_SIZE : page * PAGE_SIZE]
    faces = first_faces(site().store, [entry.person.person_id for entry in entries])
    return render_template(
        "people.html",
        entries=entries,
        pictures={person_id: inline(face) for person_id, face in faces.items()},
        found=len(found),
        people=everyone.people,
        flags=flags,
        query={"q": words or None, "sort": order, "flagged": flagged or None},
        orders=ORDERS,
        page=page,
        last=last,
    )


@pages.post("/export")
def export() -> ResponseReturnValue:
    """Download everyone."""
    return download(site().store.people(), "people.db")


def download(people: Sequence[Person], filename: str) -> ResponseReturnValue:
    """Send an export, of which no copy stays on this computer."""
    with exported(site().store, Path(tempfile.gettempdir(), filename), people) as file:
        sent = os.fdopen(os.dup(file.fileno()), "rb")
    return send_file(sent, "application/vnd.sqlite3", as_attachment=True, download_name=filename)


@pages.route("/prune", methods=["GET", "POST"])
def prune() -> ResponseReturnValue:
    """List those who have been away, and on confirmation erase those who were listed."""
    try:
        after_days = int(request.values.get("days", _USUAL_DAYS))
    except ValueError:
        raise InputError("the number of days must be a whole number") from None
    if request.method == "POST":
        gone = retention.prune(site().store, after_days, request.form.get("listed", "").split())
        return redirect(url_for(".index", pruned=len(gone)), 303)
    away = retention.overdue(site().store, after_days)
    return render_template(
        "prune.html",
        days=after_days,
        longest=retention.LONGEST_ABSENCE,
        entries=away[:_MOST_PRUNED],
        total=len(away),
    )
