"""The build's settings and safeguards, tried on a book of a few small pages."""

import re
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from sphinx.errors import ConfigError

from book._ext import settings
from book._ext.links import rewrite_markdown
from book._ext.package import PACKAGE, source_files
from tests.book.support import (
    build_book,
    dead_links,
    read_html,
    skip_unless_required,
    text_cell,
    write_cells,
    write_notebook,
)
from tools.notebooks import ROOT
from tools.run_copies import problem_with

TOC = """\
format: jb-book
root: book/index
parts:
  - {caption: Exercises, chapters: [{file: exercises/one}]}
  - caption: Answers
    chapters:
      - {file: book/solutions, sections: [{file: solutions/1-one}, {file: solutions/2-two}]}
  - {caption: Reference, chapters: [{file: book/notes}]}
"""
LINKS = "[task](../exercises/one.ipynb), [answer](../solutions/1-one.ipynb), [notes](notes.md)"
SOURCE = "[source](../islr_resample/display.py)"
UNSET = {"ISLR_REPOSITORY": "", "ISLR_SOLUTIONS": ""}
SECRET = "marzipan"


def write_book(folder, code="print(1)"):
    write_notebook(folder / "book/index.ipynb", code, prose=f"# Welcome\n\n$x$ {LINKS} {SOURCE}")
    (folder / "islr_resample").mkdir(exist_ok=True)
    (folder / "islr_resample/display.py").touch()
    write_notebook(folder / "exercises/one.ipynb")
    figure = "import matplotlib.pyplot as plt\nplt.plot([1, 2]);"
    write_notebook(folder / "solutions/1-one.ipynb", figure, prose=f"# Answer\n\n{SECRET}")
    (folder / "solutions/2-two.md").write_text("# Second answer\n\nnougat")
    shutil.copy(ROOT / "book/solutions.md", folder / "book")
    (folder / "book/notes.md").write_text(f"# Notes\n\n{LINKS}")
    (folder / "_toc.yml").write_text(TOC)


def build(folder, **environment):
    result = build_book(folder, **{**UNSET, **environment})
    assert result.returncode == 0, result.stdout
    return folder / "_build/html"


@pytest.fixture(scope="module")
def sites(tmp_path_factory):
    """A plain build, then one over it with an address and no solutions."""
    folder = tmp_path_factory.mktemp("book")
    write_book(folder)
    plain = shutil.copytree(
        build(folder, MPLBACKEND="agg"), tmp_path_factory.mktemp("plain") / "html"
    )
    return plain, build(folder, ISLR_REPOSITORY="Ada/course", ISLR_SOLUTIONS="hide")


def launch_links(site):
    return [link["href"] for link in read_html(site / "book/index.html").select(".launch-bar a")]


def links_in_copy(site):
    notebook = nbformat.read(site / "notebooks/book/index.ipynb", as_version=4)
    return re.findall(r"\]\((.*?)\)", notebook.cells[1].source)


def files_mentioning(site, text):
    return {p.name for p in source_files(site) if text.encode() in p.read_bytes()}


def test_without_an_address_only_the_download_is_offered(sites):
    plain, _ = sites
    assert launch_links(plain) == ["../notebooks/book/index.ipynb"]
    assert "Upload notebook" in read_html(plain / "book/index.html").select_one(".launch-bar").text
    assert not read_html(plain / "book/notes.html").select(".launch-bar")
    assert dead_links(plain) == []
    assert [(plain / "notebooks/book" / to).is_file() for to in links_in_copy(plain)] == [True] * 4


def test_with_an_address_buttons_and_copies_lead_to_the_published_course(sites):
    _, published = sites
    blob = "Ada/course/blob/notebooks/notebooks/book/index.ipynb"
    assert launch_links(published) == [
        f"https://colab.research.google.com/github/{blob}",
        f"https://kaggle.com/kernels/welcome?src=https://github.com/{blob}",
        "../notebooks/book/index.ipynb",
    ]
    assert links_in_copy(published) == [
        "https://ada.github.io/course/exercises/one.html",
        "https://ada.github.io/course/book/notes.html",
        "https://ada.github.io/course/source/islr_resample/display.html",
    ]


def test_hidden_solutions_leave_no_trace_even_over_an_earlier_build(sites):
    plain, published = sites
    indexes = {"searchindex.js", "sections.js"}
    assert files_mentioning(plain, SECRET) == {"1-one.html", "1-one.ipynb", "1-one.js", *indexes}
    assert list(plain.glob("_images/*"))
    for trace in (SECRET, "solutions/1-one", "Worked solutions", "Second answer"):
        assert files_mentioning(published, trace) == set()
    assert not list(published.glob("_images/*"))
    assert "task, answer, notes" in read_html(published / "book/index.html").text
    assert dead_links(published) == []


def test_solutions_are_released_one_exercise_at_a_time(tmp_path):
    write_book(tmp_path)
    site = build(tmp_path, ISLR_SOLUTIONS="2")
    listed = read_html(site / "book/solutions.html").select("article li a")
    assert [link.text for link in listed] == ["Second answer"]
    assert {"2-two.html", "sections.js"} <= files_mentioning(site, "nougat")
    assert files_mentioning(site, SECRET) == files_mentioning(site, "1-one") == set()
    assert dead_links(site) == []
    refused = build_book(tmp_path, **{**UNSET, "ISLR_SOLUTIONS": "2-3"})
    assert refused.returncode != 0 and "names exercise 3" in refused.stdout


def test_the_menu_folds_the_solutions_away(sites):
    menu = read_html(sites[0] / "book/index.html").select_one(".bd-sidebar-primary")
    assert len(menu.select('details:not([open]) a[href^="../solutions/"]')) == 2


def test_part_of_the_book_builds_and_links_to_the_rest_become_text(tmp_path):
    write_book(tmp_path)
    toc = (
        "format: jb-book\nroot: book/index\nchapters: [{file: book/notes}, {file: book/solutions}]"
    )
    (tmp_path / "_toc.yml").write_text(toc)
    site = build(tmp_path)
    for name in ("index", "notes"):
        article = read_html(site / f"book/{name}.html").article
        assert "task, answer, notes" in article.text
        assert not {"task", "answer"} & {link.text for link in article.select("a")}
    assert not (site / "book/solutions.html").exists()
    assert dead_links(site) == []
    assert [Path(link).name for link in links_in_copy(site)] == ["notes.html", "display.html"]


def test_a_lesson_keeps_its_bench_when_the_laboratory_is_left_out(tmp_path):
    bench = text_cell("Try the [bench](laboratory.ipynb#folds).", "bench")
    bench.metadata.bench = {"name": "folds"}
    write_cells(tmp_path / "book/lesson.ipynb", text_cell("# A lesson"), bench)
    write_notebook(tmp_path / "book/laboratory.ipynb")
    (tmp_path / "_toc.yml").write_text("format: jb-book\nroot: book/lesson")
    # Without npm, which would only make the test slow.
    site = build(tmp_path, PATH=str(tmp_path))
    assert read_html(site / "book/lesson.html").select(".bench")
    assert dead_links(site) == []


def test_a_link_to_something_that_is_no_page_of_the_course_stops_the_build(tmp_path):
    targets = [
        "lost.ipynb",
        "../solutions/3-lost.ipynb",
        "../islr_resample/lost.py",
        "../README.md",
    ]
    (tmp_path / "book").mkdir()
    (tmp_path / "README.md").write_text("# Not a page")
    links = "\n\n".join(f"[link]({target})" for target in targets)
    (tmp_path / "book/index.md").write_text(f"# Welcome\n\n{links}")
    (tmp_path / "_toc.yml").write_text("format: jb-book\nroot: book/index")
    result = build_book(tmp_path, **UNSET)
    assert result.returncode != 0
    warnings = "".join(line for line in result.stdout.splitlines() if "WARNING" in line)
    assert [target for target in targets if Path(target).stem not in warnings] == []
    assert warnings.count("WARNING") == len(targets)


def test_a_copy_unpacks_the_package_if_it_must_and_names_missing_libraries(sites, tmp_path):
    setup = nbformat.read(sites[0] / "notebooks/exercises/one.ipynb", as_version=4).cells[0]
    assert setup.metadata.cellView == "form"
    locate = "\nprint(__import__('importlib').util.find_spec('islr_resample').origin)"

    def output(*options):
        command = [sys.executable, "-I", *options, "-"]
        script, environment = setup.source + locate, {"TMPDIR": str(tmp_path)}
        return subprocess.check_output(command, input=script, env=environment, text=True)

    def package_seen(*options):
        return Path(output(*options).splitlines()[-1]).parent

    def contents(folder):
        return {path.relative_to(folder): path.read_bytes() for path in source_files(folder)}

    assert package_seen() == PACKAGE
    unpacked = package_seen("-S")
    assert unpacked.is_relative_to(tmp_path)
    for_students = {k: v for k, v in contents(PACKAGE).items() if k.parts[0] != "instructor"}
    assert contents(unpacked) == for_students
    assert "%pip install numpy scipy scikit-learn pandas matplotlib ipywidgets" in output("-S")
    assert "%pip" not in output()


def test_pages_run_again_when_the_package_changes_and_only_then(tmp_path):
    package = shutil.copytree(PACKAGE, tmp_path / "library/islr_resample")
    folder = tmp_path / "course"
    write_book(folder, "from islr_resample.probe import value\nprint(f'value is {value}')")
    for value in ("1", "22"):
        (package / "probe.py").write_text(f"value = {value}")
        site = build(folder, PYTHONPATH=str(package.parent))
        assert f"value is {value}" in read_html(site / "book/index.html").text
    again = build_book(folder, **UNSET, PYTHONPATH=str(package.parent))
    assert again.returncode == 0 and "executed book/index" not in again.stdout


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("1 / 0", "ZeroDivisionError"),
        ("import warnings; warnings.warn('mind the gap')", "stderr was found"),
    ],
)
def test_an_error_or_a_warning_in_a_page_stops_the_build(tmp_path, code, message):
    write_book(tmp_path, code)
    result = build_book(tmp_path, **UNSET)
    assert result.returncode != 0
    assert message in result.stdout


def write_book_with_editor(folder):
    write_book(folder)
    path = write_notebook(folder / "exercises/one.ipynb", "make_folds = ...")
    notebook = nbformat.read(path, as_version=4)
    notebook.cells[1].metadata.islr = {"role": "answer", "part": "3.1"}
    nbformat.write(notebook, path)


def says_it_has_no_editors(folder):
    page = read_html(folder / "_build/html/exercises/one.html")
    return "built without its editors" in page.text and "make_folds" in page.text


def test_without_the_wheel_the_book_builds_and_says_what_is_missing(tmp_path):
    if shutil.which("npm") is None:
        skip_unless_required("npm is not installed.")
    write_book_with_editor(tmp_path)
    result = build_book(tmp_path, **UNSET, PIP_NO_INDEX="1")
    assert result.returncode == 0 and "no editors, as pip failed" in result.stdout
    assert "numpy" in result.stdout and says_it_has_no_editors(tmp_path)


def test_without_npm_the_scripts_come_from_the_cdn_and_exercises_say_what_is_missing(tmp_path):
    write_book_with_editor(tmp_path)
    result = build_book(tmp_path, **UNSET, PATH=str(tmp_path))
    assert "no editors, as npm failed" in result.stdout and says_it_has_no_editors(tmp_path)
    assert result.returncode == 0 and "npm failed: it is not installed" in result.stdout
    page = read_html(tmp_path / "_build/html/book/index.html")
    assert page.select('script[src^="https://cdn.jsdelivr.net/npm/mathjax@3.2.2/"]')


def test_the_colab_run_notices_errors_warnings_and_connections(tmp_path):
    def problem(code):
        return problem_with(write_notebook(tmp_path / "page.ipynb", code), Path(sys.executable))

    assert problem("import os; assert os.listdir() == []") is None
    assert "ZeroDivisionError" in problem("1 / 0")
    assert "old" in problem("import warnings; warnings.warn('old')")
    with socket.create_server(("127.0.0.1", 0)) as server:
        assert "network" in problem(
            f"import socket; socket.socket().connect({server.getsockname()})"
        )


@pytest.mark.parametrize(
    ("address", "page"),
    [
        ("ada/stats.101", "https://ada.github.io/stats.101/a.html"),
        ("https://github.com/ada/course/", "https://ada.github.io/course/a.html"),
        ("git@github.com:ada/course.git", "https://ada.github.io/course/a.html"),
        ("Ada/Ada.github.io", "https://ada.github.io/a.html"),
    ],
)
def test_forms_of_the_address(monkeypatch, address, page):
    monkeypatch.setenv("ISLR_REPOSITORY", address)
    assert settings.repository().page_url("a") == page


@pytest.mark.parametrize("address", ["course", "https://example.org/a/b", 'a/b"><b>', "a/b/c"])
def test_a_bad_address_is_refused(monkeypatch, address):
    monkeypatch.setenv("ISLR_REPOSITORY", address)
    with pytest.raises(ConfigError, match="OWNER/REPO"):
        settings.repository()


@pytest.mark.parametrize(
    ("choice", "released"),
    [
        ("", None),
        ("Show", None),
        (" hide ", set()),
        ("12", {"12"}),
        ("1 2", {"1", "2"}),
        ("1-3, 05", {"1", "2", "3", "5"}),
    ],
)
def test_forms_of_the_released_solutions(monkeypatch, choice, released):
    monkeypatch.setenv("ISLR_SOLUTIONS", choice)
    assert settings.released_solutions() == released


@pytest.mark.parametrize("choice", ["hidden", "hide 3", "3-1", "1-", "-2", "1.2", ",", "1-99999"])
def test_a_misspelt_setting_does_not_publish_the_solutions(monkeypatch, choice):
    monkeypatch.setenv("ISLR_SOLUTIONS", choice)
    with pytest.raises(ConfigError, match="'hide' or 'show'"):
        settings.released_solutions()


def test_only_links_between_pages_are_rewritten():
    text = "[a [b]\nc](../x/y.ipynb#z) [web](https://example.org/a.md) [here](#top)"
    rewritten = rewrite_markdown(text, "book/page", lambda link: link.docname + link.anchor)
    assert rewritten == "[a [b]\nc](x/y#z) [web](https://example.org/a.md) [here](#top)"
