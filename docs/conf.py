"""Sphinx settings. The build runs every vignette, and needs no network."""

import logging
import os
import re
from pathlib import Path
from tempfile import TemporaryDirectory

import jupyter_client

import rmquantile

project = "rmquantile"
author = "The rmquantile developers"
release = rmquantile.__version__

extensions = ["myst_nb", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
# benchmarks.md includes these.
exclude_patterns = ["benchmarks/*"]
myst_heading_anchors = 4

nb_execution_mode = "force"
nb_execution_timeout = 600
nb_execution_raise_on_error = True
nb_execution_show_tb = True
nb_merge_streams = True
# Progress bars go there.
nb_output_stderr = "remove"

default_role = "py:obj"
autodoc_typehints = "none"
autodoc_member_order = "bysource"
autodoc_default_options = {"members": True}
napoleon_use_ivar = True
napoleon_use_rtype = False

html_theme = "furo"
html_title = "rmquantile"
html_show_copyright = False
html_static_path = ["_static"]
html_css_files = ["manual.css"]


class SocketKernels(jupyter_client.AsyncKernelManager):
    """Reach the kernels through private socket files, and not through unencrypted TCP ports."""

    def __init__(self, **options):
        self.folder = TemporaryDirectory()
        super().__init__(transport="ipc", ip=f"{self.folder.name}/kernel", **options)


# MyST-NB has no setting for this. Windows has no such sockets.
if os.name == "posix":
    jupyter_client.AsyncKernelManager = SocketKernels
logging.getLogger("traitlets").setLevel(logging.WARNING)


def complete_page(app, name, source):
    """Append what a page includes, and turn links within the repository into links in the site."""
    text, docs = source[0], Path(app.srcdir)
    if name == "benchmarks":
        for page in (
            "transport",
            "quantiles",
            "tests",
            "estimates",
            "regression",
            "r",
            "functions",
        ):
            section = (docs / "benchmarks" / f"{page}.md").read_text(encoding="utf-8")
            text += "\n" + section.replace("](../", "](")
    text = text.replace("](../docs/", "](../").replace("](../vignettes/", "](vignettes/")
    source[0] = re.sub(r"benchmarks/[\w-]+\.md(?=(#[\w-]+)?\))", "benchmarks.md", text)


def setup(app):
    app.connect("source-read", complete_page)
