from contextlib import closing

import pytest

pytest.importorskip("pettingzoo")
from pettingzoo.test import api_test, seed_test

from nothanks_rl.pettingzoo import env


# Its checker remarks on every masked environment that it does not know by name.
@pytest.mark.filterwarnings(
    "ignore:Observation space for each agent probably", "ignore:Observation is not a NumPy"
)
@pytest.mark.filterwarnings("ignore:reset ignores")
@pytest.mark.parametrize("options", [{}, {"players": 5, "observation": "combined", "reward": "scoreChange"}])
def test_pettingzoos_checkers_pass(options):
    with closing(env(**options)) as game:
        api_test(game, num_cycles=200)
    seed_test(lambda: env(**options))


def test_a_game_worked_by_hand():
    rules = {"minCard": 10, "maxCard": 10, "removed": 0, "chips": 1}
    with closing(env(rules=rules, first_player=1, reward="score")) as game:
        game.reset()
        seen = []
        for agent in game.agent_iter():
            view, reward, terminated, _, _ = game.last()
            mask = view["action_mask"].tolist()
            seen.append((agent, mask, reward))
            if mask == [0, 1]:
                with pytest.raises(ValueError, match="has no chips"):
                    game.step(0)
            game.step(None if terminated else mask.index(1))
    assert seen[:4] == [(f"player_{seat}", [1, 1], 0) for seat in (1, 2, 0)] + [("player_1", [0, 1], 0)]
    assert sorted(seen[4:]) == [("player_0", [0, 0], 0), ("player_1", [0, 0], -7), ("player_2", [0, 0], 0)]
