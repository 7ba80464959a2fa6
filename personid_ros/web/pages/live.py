"""The pages that show the running graph, and enrol through it."""

from copy import copy
from pathlib import Path

from flask import Blueprint, Response, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from personid_ros.errors import InputError
from personid_ros.web.pages.enroll import consent
from personid_ros.web.site import site

pages = Blueprint("live", __name__)


@pages.get("/live")
def show() -> str:
    """Show the camera, the beliefs and the utterances."""
    return _page("live.html")


@pages.get("/live/picture")
def picture() -> Response:
    """Send the latest frame with the names drawn in, if there is one."""
    jpeg = site().link.watch().picture()
    return Response(jpeg, 200 if jpeg else 204, mimetype="image/jpeg")


@pages.route("/live/doctor", methods=["GET", "POST"])
def doctor() -> ResponseReturnValue:
    """Show the findings of `personid doctor`. It runs for the first visitor, and on request."""
    if request.method == "POST":
        site().doctor_round += 1
        return redirect(url_for(".show", _anchor="doctor"), 303)
    pending = not site().doctor.request(site().doctor_round)
    return render_template("doctor.html", doctor=site().doctor, pending=pending)


@pages.route("/enroll/live", methods=["GET", "POST"])
def enroll() -> ResponseReturnValue:
    """Pick someone who is present, and have the robot learn them."""
    if request.method != "POST":
        return _page("enroll_live.html", error="")
    try:
        site().link.enroll(request.form.get("name", ""), consent(), request.form.get("track", ""))
    except InputError as error:
        return _page("enroll_live.html", error=str(error)), 400
    return redirect(url_for(".progress"), 303)


@pages.route("/enroll/live/progress", methods=["GET", "POST"])
def progress() -> ResponseReturnValue:
    """Show the robot's advice and then the outcome, or cancel."""
    # A copy, since the link's thread changes it.
    if not (enrollment := copy(site().link.enrollment)):
        return redirect(url_for(".enroll"), 303)
    if request.method == "POST":
        site().link.cancel()
        return redirect(url_for(".progress"), 303)
    # A refusal ends with the ID of whoever the person already is.
    person_id = enrollment.person_id or enrollment.error.rpartition(" ")[2]
    named = site().everyone().people.get(person_id)
    return _page("enroll_progress.html", enrollment=enrollment, named=named)


def _page(template: str, **more: object) -> str:
    link, own = site().link, site().store.path
    theirs = link.store_facts.get("store")
    return render_template(
        template,
        live=link.watch().snapshot(),
        link_error=link.error,
        other_store=theirs if theirs and Path(theirs).resolve() != own.resolve() else "",
        **more,
    )
