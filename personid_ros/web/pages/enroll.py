"""The page that enrols from files."""

from flask import Blueprint, render_template, request

from personid_ros.errors import InputError
from personid_ros.people.enrollment import Enroller
from personid_ros.values import MODALITIES, Modality
from personid_ros.web.site import site
from personid_ros.web.uploads import PersonResult

pages = Blueprint("enroll", __name__)


@pages.route("/enroll", methods=["GET", "POST"])
def files() -> str:
    """Enrol one person, or a folder of people."""
    if request.method != "POST":
        return render_template("enroll.html")
    name = request.form.get("name", "").strip()
    if request.form.get("only") != "name":
        return enroll_upload(name)
    if any(request.files.getlist("files")):
        raise InputError("“Name only” takes no files")
    results = [PersonResult(_enroller().by_name(name), [], [])]
    return render_template("enrolled.html", results=results, strays=[], classic=[])


def enroll_upload(name: str) -> str:
    """Enrol from the request's files, and tell how each one fared."""
    sent = request.files.getlist("files")
    with site().upload() as upload:
        upload.receive(sent)
        if not (upload.files or upload.strays):
            raise InputError("choose some photos, recordings or videos first")
        results = upload.enroll(_enroller(), name)
    used = {modality for result in results for _, modality in result.outcome.used}
    classic = sorted(used & site().classic)
    return render_template("enrolled.html", results=results, strays=upload.strays, classic=classic)


def consent() -> list[Modality]:
    """Return what the request's form says is to be kept."""
    only = request.form.get("only", "")
    return [modality for modality in MODALITIES if only in ("", modality)]


def _enroller() -> Enroller:
    return Enroller(site().store, site().encoder_for, consent=consent(), new="new" in request.form)
