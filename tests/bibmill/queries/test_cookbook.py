import re

import bibmill
from bibmill.queries import formats
from tests.library import ROOT, SAMPLE

_RECIPE = re.compile(r"```(sql|python)\n(.*?)```\n\n```text\n(.*?)```", re.DOTALL)


def test_each_recipe_gives_the_result_shown(db, monkeypatch, capsys):
    page = (ROOT / "docs" / "cookbook.md").read_text("utf-8")
    before, sample, after = re.split(r"bibmill load (examples/\S+)", page)
    parts = {SAMPLE: _RECIPE.findall(before), ROOT / sample: _RECIPE.findall(after)}
    assert sum(map(len, parts.values())) == page.count("\n## ")
    monkeypatch.setenv("BIBMILL_DB", db)
    for path, recipes in parts.items():
        bibmill.load(path)
        with bibmill.connect() as connection:
            for language, code, shown in recipes:
                if language == "sql":
                    assert "".join(formats.table(connection.sql(code))) == shown
                else:
                    exec(code, {})
                    assert capsys.readouterr().out == shown
