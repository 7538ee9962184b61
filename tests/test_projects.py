"""The sample projects work as their READMEs say."""

import json
import re
import subprocess
import sys
from pathlib import Path

PROJECTS = Path(__file__).parent.parent / "test_projects"


def run(project, *arguments):
    """Run Python in a project, leaving no bytecode there, and return all that it printed."""
    done = subprocess.run(
        [sys.executable, "-B", "-X", "utf8", *arguments],
        cwd=PROJECTS / project,
        capture_output=True,
        encoding="utf-8",
        check=True,
    )
    return done.stdout + done.stderr


def test_corner_shop():
    """Its own tests pass, and the receipt adds up."""
    assert "Ran 4 tests" in run("corner_shop", "-m", "unittest")
    assert run("corner_shop", "cart.py").split()[-4:] == ["Shipping", "$4.99", "Total", "$31.88"]


def test_markdown_compiler():
    """Each construct of the example is compiled."""
    page = run("markdown_compiler", "compiler.py", "example.md")
    assert page.startswith("<h1>Soda bread</h1>\n<p>It needs <strong>no yeast</strong> and <em>very little")
    assert "<ul>\n<li>500 g flour</li>" in page
    assert '<code>200 °C</code> for 40 minutes. See <a href="https://example.com/bread">' in page
    assert page.endswith("<pre><code>if crust &lt; golden: wait()\n</code></pre>\n")


def test_ebay_scraper():
    """The saved page gives three listings, as JSON and as CSV."""
    listings = json.loads(run("ebay_scraper", "scraper.py", "saved_page.html"))
    assert [(row["price"], row["shipping"]) for row in listings] == [(4250, 895), (1899, 0), (115000, None)]
    rows = run("ebay_scraper", "scraper.py", "saved_page.html", "--csv").splitlines()
    assert rows[2] == "LED desk lamp with clamp & dimmer,1899,0,Brand new,1204"


def test_webpage():
    """Every local link leads to a file, and every file is linked."""
    site = PROJECTS / "webpage"
    links = {url for page in site.glob("*.html") for url in re.findall(r'href="([^":]+)"', page.read_text())}
    assert links == {path.name for path in site.iterdir()} - {"README.md"}
