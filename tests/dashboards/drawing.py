"""Draw pages in this process, with no browser, and read their words."""

import re
import sys
from html import unescape
from unittest import mock

from streamlit.testing.v1 import AppTest

from comorbase.assets import DASHBOARDS


def draw(study, page="overview", **query):
    app = AppTest.from_file(str(DASHBOARDS / "app.py"), default_timeout=180)
    app.switch_page(f"{page}.py")
    app.query_params.update(query)
    return again(app, study)


def again(app, study):
    with mock.patch.object(sys, "argv", ["app.py", str(study)]):
        app.run()
    assert not app.exception, "\n".join([app.exception[0].message, *app.exception[0].stack_trace])
    assert "cannot be shown" not in words(app), words(app)
    return app


def words(app, part="main"):
    html = " ".join(element.proto.body for element in getattr(app, part).get("html"))
    return " ".join(unescape(re.sub("<[^>]*>", " ", html)).split())


def every_tab(study, page, **query):
    """The words of each tab, by its name."""
    app = draw(study, page, **query)
    first, *others = [tab.label for tab in app.tabs] or [""]
    return {first: words(app)} | {name: words(draw(study, page, tab=name, **query)) for name in others}
