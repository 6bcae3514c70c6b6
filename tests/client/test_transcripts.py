"""The expected names are those of the folders that Claude Code made."""

import pytest

from claude_lint.client.models import find_model, nearest_price
from claude_lint.client.transcripts import project_folder


@pytest.mark.parametrize(
    ("path", "chosen", "name"),
    [
        ("/home/dev/my_shop.v2", "", "-home-dev-my-shop-v2"),
        ("/home/dev/é🚀x", "", "-home-dev----x"),
        ("/home/dev/shop", "work", "work"),
        ("/home/dev/shop", "w.r k", "-home-dev-shop"),
        ("/tmp/" + "a" * 120 + "/é🚀" + "b" * 100, "", "-tmp-" + "a" * 120 + "----" + "b" * 71 + "-utlucc"),
    ],
)
def test_a_projects_folder_is_named_as_claude_code_names_it(path, chosen, name):
    assert project_folder(path, chosen) == name


def test_mythos_is_priced_as_fable():
    assert nearest_price(find_model("claude-mythos-5"), {})[1] == (10, 1)
