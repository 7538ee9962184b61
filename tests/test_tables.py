"""The table tool, its limits, its cache and its child process."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from docchat.errors import Cancelled, DocchatError
from docchat.tables import process, service
from docchat.tables.database import Database
from docchat.tables.load import loader
from docchat.tables.records import TableFile, TableRequest
from docchat.tables.service import Tables
from docchat.tools.context import ACTIVE, Context
from docchat.tools.table import table
from docchat.utils.job import Job
from docchat.utils.task import Task
from docchat.utils.tokens import estimate
from tests import samples
from tests.systems import needs_unix_modes

ENDLESS = "select count(*) from range(10000000000000) where hash(range) = 8"


@pytest.fixture
def active(folder):
    """The sample folder, as the one that tools work on."""
    token = ACTIVE.set(Context(folder))
    yield folder
    ACTIVE.reset(token)


def test_answers(active):
    """Every row is counted, sheets go by two names, and each reader gets a fitting copy."""
    Path("costs.csv").write_text("item,cost\n" + "tea,0.10\n" * 5000 + "Total,500.00\n")
    result = table("costs.csv", "from t select count(*) n, sum(cost) s, 0.1::double + 0.2 f, date '2025-03-04' d")
    assert json.dumps(result.data["rows"]) == '[[5000, 500.0, 0.3, "2025-03-04"]]'
    assert result.for_model == "(read all 5,000 rows of t)\nn|s|f|d\n5000|500.00|0.3|2025-03-04"
    assert result.notices == ('left out 1 total row: "Total | 500.00"',)
    everything = table("costs.csv", "from t -- all of it")
    assert len(str(everything).splitlines()) == 5002
    assert estimate(everything.for_model) <= 1550 and "of 5,000 result rows shown" in everything.for_model

    Path("book.xlsx").write_bytes(samples.xlsx(**{"A": [["n"], [1]], "Q3 pay": [["m"], [2]]}))
    assert table("book.xlsx", 'select n + b.m + t2.m from t, "Q3 pay" b, t2').data["rows"] == [[5]]
    assert table("book.xlsx", "from pay").error.endswith('Tables: t (sheet "A"), t2 (sheet "Q3 pay").')
    assert table("book.xlsx", "select m from t").error.endswith('t: n. Other tables: t2 (sheet "Q3 pay").')
    assert "only a cover" in table("book.xlsx", "from t").notices[0]
    assert table("book.xlsx", "describe t2").data["rows"][0][:2] == ["m", "BIGINT"]
    assert table("book.xlsx", "select now(), interval 2 day").data["rows"][0][1] == "2 days"

    Path("costs.csv").write_text("item,cost\n\x1b]0;x\x07,1\n")
    assert "␛]0;x␇" in table("costs.csv", "from t").text
    assert "outside the folder" in table("../x.csv").error and "secrets" in table(".env").error


def test_sql_reaches_nothing_else(folder):
    """It cannot write, attach, read a file, load an extension, change a setting or learn a path."""
    database = Database([(loader.convert(folder.workspace.file("sales.csv"), Path.cwd())[0], Path.cwd() / "t.parquet")])
    for sql in [
        "copy t to 'out.csv'",
        "delete from t",
        "select 1; drop table t",
        "attach 'out.db'",
        "from 'sales.csv'",
        "from read_text('notes.md')",
        "from glob('*')",
        "load json",
        "set enable_external_access = true",
        "from duckdb_extensions()",
        "select getenv('HOME')",
        "from query('from duckdb_settings()')",
        "from enable_logging()",
        "export database 'out'",
    ]:
        with pytest.raises(DocchatError):
            database.answer(sql, 10)
    settings = database.answer("select setting from pg_settings", 1000).results[0].rows
    assert len(settings) > 50 and not [value for (value,) in settings if str(value).startswith(("/", "~"))]
    assert not list(Path().glob("out*"))
    assert database.answer("select count(*) from t", 10).results[0].rows == [[2]]


def test_a_slow_cancelled_or_crashed_query_costs_only_itself(folder, monkeypatch):
    """The process is ended each time, and its scratch folder removed."""
    monkeypatch.setattr("tempfile.tempdir", str(scratch := Path.home()))

    def during_query(act):
        """Make a job that acts once the file is loaded."""
        return Job(lambda text, *steps: text.startswith("querying") and act())

    with monkeypatch.context() as patch, pytest.raises(DocchatError, match="time limit"):
        patch.setattr(service, "QUERY_SECONDS", 0.05)
        folder.tables.ask("sales.csv", ENDLESS)
    with pytest.raises(Cancelled):
        folder.tables.ask("sales.csv", ENDLESS, job := during_query(lambda: job.cancel()))
    with pytest.raises(DocchatError, match="stopped from outside"):
        folder.tables.ask("sales.csv", ENDLESS, during_query(lambda: os.kill(folder.tables._worker.pid, 9)))
    assert not list(scratch.glob("docchat-tables-*"))
    assert folder.tables.ask("sales.csv").sheets[0].row_count == 2


@needs_unix_modes
def test_two_apps_share_a_private_cache_and_give_memory_back(folder, monkeypatch):
    """Both convert the same file at once; each process ends when it has been idle."""
    both = [folder.tables, Tables(folder.library)]
    with ThreadPoolExecutor() as pool:
        assert len({str(answer) for answer in pool.map(lambda each: each.ask("sales.csv"), both)}) == 1
    (kept,) = Path(os.environ["XDG_CACHE_HOME"]).rglob("tables/*")
    assert (kept.stat().st_mode & 0o777, kept.parent.stat().st_mode & 0o777) == (0o600, 0o700)
    for each in both:
        assert each._worker.pid and each._worker.stop_if_idle() and not each._worker.pid


def test_the_cache_spares_a_second_reading_and_is_never_needed(folder, monkeypatch):
    """It keeps the notices; if it is cut short or cannot be written, the file is read again."""
    readings, convert = [], loader.convert
    monkeypatch.setattr(loader, "convert", lambda *given: readings.append(1) or convert(*given))
    Path("a.csv").write_text("item,n\na,1\nTotal,1\n")

    def ask():
        """Ask with nothing in memory."""
        process._loaded.clear()
        root = str(folder.workspace.root)
        return process.answer(Task(len), root, root, 20, TableRequest([TableFile(folder.workspace.file("a.csv"))]))

    first = ask()
    assert first.sheets[0].notices and ask() == first and len(readings) == 1
    (kept,) = Path(os.environ["XDG_CACHE_HOME"]).rglob("tables/*")
    whole = kept.read_bytes()
    for damaged in (whole[:100], whole[:-100], whole.replace(b"PAR1", b"PAR2")):
        kept.write_bytes(damaged)
        assert ask() == first
    monkeypatch.setenv("XDG_CACHE_HOME", str(Path("notes.md").resolve()))
    assert ask() == first and len(readings) == 5


def test_a_file_over_the_limit_is_refused(active):
    """Its size is enough to tell."""
    os.truncate("sales.csv", 200_000_001)
    assert table("sales.csv").error == "sales.csv is larger than the limit of 200 MB for a table."


def test_the_app_never_imports_duckdb():
    """Only the child process does."""
    code = "import sys, docchat.tools.table; print({'duckdb', 'python_calamine'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
