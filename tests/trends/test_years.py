import numpy as np
import pytest

import taxotopic as tt
from taxotopic.guided.tree import Tree
from taxotopic.trends.sizes import heed_years

YEARS = np.array([1984, 2008, 2010, 2030])


@pytest.mark.parametrize(
    ("title", "likely"),
    [
        ("2008 financial crisis", [2008]),
        ("2008–10 recession (Europe)", [2008, 2010]),
        ("Civil war (2009–present)", [2010, 2030]),
        ("1984 (novel)", YEARS),
        ("Windows 2000", YEARS),
    ],
)
def test_a_text_without_the_title_is_unlikely_outside_the_titles_years(title, likely):
    topics, chances = np.zeros((4, 1), int), np.full((4, 1), 0.8)
    tree = Tree(tt.Taxonomy.read([title]))
    assert list(YEARS[heed_years(YEARS, topics, chances, 0 * chances, tree)[:, 0] > 0.5]) == list(likely)
    assert heed_years(YEARS, topics, chances, np.ones((4, 1)), tree) == pytest.approx(chances)
