import re
from pathlib import Path

import pytest

PAGES = [Path(__file__).parents[2] / "docs" / name for name in ("python.md", "models.md")]
EXAMPLES = [
    code for page in PAGES for code in re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.S)
]


@pytest.mark.parametrize("code", EXAMPLES, ids=range(len(EXAMPLES)))
def test_an_example_of_the_manual_runs(code, tmp_path, monkeypatch):
    for library, sign in ("torch", "_model("), ("pettingzoo", "pettingzoo"):
        if sign in code:
            pytest.importorskip(library)
    monkeypatch.chdir(tmp_path)
    exec(code, {})
