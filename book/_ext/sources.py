"""Give each of the package's files that a lesson or the reference links to a page of its own."""

import importlib
import inspect
import posixpath
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.highlighting import PygmentsBridge

from .links import relative_path
from .package import PACKAGE


def source_page(module_path: str) -> str:
    """Return the name of the page for a file such as ``islr_resample/display`` (``.py``)."""
    return f"source/{module_path}"


def link_to_sources(app: Sphinx, doctree: nodes.document) -> None:
    """Point a page's links to ``.py`` files, and its documented names, at source pages."""
    docname = app.env.docname

    def link(module_path: str, anchor: str = "") -> nodes.reference:
        app.env.metadata[docname].setdefault("sources", set()).add(module_path)
        address = relative_path(f"{source_page(module_path)}.html", docname) + anchor
        return nodes.reference(refuri=address, internal=True)

    for download in list(doctree.findall(addnodes.download_reference)):
        path = posixpath.join(posixpath.dirname(docname), download["reftarget"])
        if path.endswith(".py"):
            reference = link(posixpath.normpath(path).removesuffix(".py"))
            reference += download.children
            download.parent.replace(download, reference)
    for signature in doctree.findall(addnodes.desc_signature):
        if place := definition(signature["module"], signature["fullname"]):
            reference = link(place[0], f"#line-{place[1]}")
            reference += nodes.inline("", "[source]", classes=["viewcode-link"])
            signature += reference


def definition(module: str, name: str) -> tuple[str, int] | None:
    """Return the file and line that define a documented name. A field or constant has none."""
    member: Any = importlib.import_module(module)
    for part in name.split("."):
        member = getattr(member, part, None)
    if isinstance(member, property | cached_property):
        member = member.fget if isinstance(member, property) else member.func
    member = inspect.unwrap(member)
    if not inspect.isroutine(member) and not inspect.isclass(member):
        return None
    if not str(getattr(member, "__module__", "")).startswith(PACKAGE.name):
        return None
    path = Path(inspect.getfile(member)).relative_to(PACKAGE.parent)
    return path.with_suffix("").as_posix(), inspect.getsourcelines(member)[1]


def source_pages(app: Sphinx) -> Iterator[tuple[str, dict[str, str], str]]:
    """Yield the name, content and template of each source page."""
    linked = {path for page in app.env.metadata.values() for path in page.get("sources", ())}
    for module_path in sorted(linked):
        code = (PACKAGE.parent / f"{module_path}.py").read_text(encoding="utf-8")
        listing = PygmentsBridge().highlight_block(code, "python", linespans="line")
        folder, _, name = f"{module_path}.py".rpartition("/")
        body = f"<h1>{name}</h1><p>From the package's folder <code>{folder}</code>.</p>{listing}"
        yield source_page(module_path), {"title": name, "body": body}, "page.html"
