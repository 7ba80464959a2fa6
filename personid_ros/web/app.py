"""Puts the application together."""

from flask import Flask, render_template
from flask.typing import ResponseReturnValue
from jinja2 import StrictUndefined
from werkzeug.exceptions import HTTPException

from personid_ros.errors import InputError, PersonIdError
from personid_ros.web import uploads, wording
from personid_ros.web.pages import enroll, live, people, person
from personid_ros.web.security import protect
from personid_ros.web.site import Site

# What a request holds beside its files: each one's name, and the form's fields.
LARGEST_REQUEST = uploads.MOST_BYTES + 2**20
_FIELDS = 10
_REASONS = {
    404: "there is no such page. If it was a person's, they have been forgotten or merged",
    413: f"one upload may have at most {uploads.LIMITS}; nothing was stored",
    500: "something failed; the log of `personid web` says what",
}


def create_app(site: Site, key: str, *, local: bool = True) -> Flask:
    """Return the WSGI application. Unless it is `local`, it answers under any host name."""
    app = Flask(__name__)
    app.extensions["personid"] = site
    app.config.update(
        MAX_CONTENT_LENGTH=LARGEST_REQUEST, MAX_FORM_PARTS=uploads.MOST_FILES + _FIELDS
    )
    app.jinja_options = {"undefined": StrictUndefined, "trim_blocks": True, "lstrip_blocks": True}
    app.jinja_env.filters.update({function.__name__: function for function in wording.FILTERS})
    app.jinja_env.filters["zip"] = zip
    app.jinja_env.globals["uploads"] = uploads
    protect(app, key, local=local)
    for module in (people, person, enroll, live):
        app.register_blueprint(module.pages)
    for kind in (PersonIdError, HTTPException):
        app.register_error_handler(kind, _error_page)
    return app


def _error_page(error: Exception) -> ResponseReturnValue:
    if isinstance(error, HTTPException):
        status = error.code or 500
        reason = _REASONS.get(status) or str(error.description)
    else:
        status, reason = 400 if isinstance(error, InputError) else 503, str(error)
    return render_template("error.html", reason=reason), status
