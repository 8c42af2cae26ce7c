import json
import os
import pickle

import numpy as np
import pytest

from nothanks_rl import NoThanksEnv, encode, evaluate, read_records

POSITION = {"card": 26, "tokens": 3, "player": 0, "hands": [[22], [17], []], "chips": [10, 12, 8]}
PRICE = 21  # of the `derived` observation, in sixteenths


def threshold(observations):
    return 16 * observations[:, PRICE] <= 5


def test_encode_gives_what_an_environment_shows():
    options = {"observation": "combined", "hidden_chips": True}
    with NoThanksEnv(**options) as env:
        shown, _ = env.reset(options={"position": POSITION})
    np.testing.assert_array_equal(encode(POSITION, **options), shown)
    np.testing.assert_array_equal(encode([POSITION] * 2, **options), [shown] * 2)
    with pytest.raises(ValueError, match=r"positions\[1\].card is 22"):
        encode([POSITION, {**POSITION, "card": 22}])


def test_encode_follows_the_edits_of_an_encoder(tmp_path):
    file = tmp_path / "mine.mjs"
    for scale in 1, 2:
        code = f"encode: (position) => [{scale} * position.card]"
        file.write_text(f"export default {{ name: 'mine', features: {{ card: [0, 70] }}, {code} }};")
        os.utime(file, (scale, scale))
        assert encode(POSITION, observation=file).tolist() == [26 * scale]


@pytest.mark.parametrize("options", [{}, {"players": 4, "outnumber": True, "hidden_chips": True}])
def test_a_function_is_rated_as_the_bot_that_it_equals(options):
    against = ["advice", "threshold:10"]
    results = evaluate(threshold, against=against, observation="derived", deals=40, **options)
    assert results == evaluate("threshold:5", against, deals=40, **options)
    assert [result["opponent"] for result in results] == against
    assert 0 < results[0]["win_share"] < 1


def test_an_evaluation_is_a_list_with_its_mean_and_the_seed_that_repeats_it(tmp_path):
    bot = tmp_path / "bot.mjs"
    bot.write_text("export default ({ tokens }) => (tokens > 4 ? 'take' : 'pass');")
    first = evaluate(bot, ["random", "threshold:5"], deals=10)
    assert json.loads(json.dumps(first)) == first
    assert first.mean["win_share"] == pytest.approx((first[0]["win_share"] + first[1]["win_share"]) / 2)
    again = pickle.loads(pickle.dumps(evaluate(bot, ["random", "threshold:5"], deals=10, seed=first.seed)))
    assert (again, again.seed, again.mean) == (first, first.seed, first.mean)


def test_a_bad_policy_is_named():
    for policy, message in (
        (lambda rows: np.zeros((len(rows), 2)), "the policy gave the shape"),
        (lambda rows: np.full(len(rows), 0.5), "is 0.5"),
    ):
        with pytest.raises(ValueError, match=message):
            evaluate(policy, "random", deals=2)
    with pytest.raises(ValueError, match='Did you mean "advice"'):
        evaluate(threshold, "advise")


def test_records_become_arrays(tmp_path):
    file = tmp_path / "games.msgpack"
    (result,) = evaluate("threshold:5", "advice", deals=40, record=file)
    decisions = read_records(file, observation="derived")
    assert {len(column) for column in decisions} == {len(decisions.actions)}
    assert len(decisions.actions) > 10_000
    own = decisions.agents == "threshold:5"
    np.testing.assert_array_equal(decisions.actions[own], threshold(decisions.observations[own]))
    _, firsts = np.unique(decisions.games[own], return_index=True)
    assert len(firsts) == result["games"]
    assert decisions.win_shares[own][firsts].mean() == pytest.approx(result["win_share"])
    assert decisions.scores[own][firsts].mean() == pytest.approx(result["mean_score"])
    assert decisions.seats[own][firsts][:3].tolist() == [0, 1, 2]


@pytest.mark.parametrize("totals", [False, True])
def test_a_series_is_rated_by_game_or_by_its_total(totals):
    options = {"deals": 10, "series": 3, "totals": totals}
    results = evaluate(threshold, "advice", observation="derived", **options)
    assert results == evaluate("threshold:5", "advice", **options)
    assert results[0]["games"] == 90
    assert len(results.mean.get("by_game", [])) == (0 if totals else 3)


def test_the_records_of_a_series_give_the_observations_that_were_shown(tmp_path):
    file, shown = tmp_path / "games.msgpack", []

    def policy(observations):
        shown.extend(row.tobytes() for row in observations)
        return np.arange(len(observations)) % 5 == 0

    evaluate(policy, "styles", observation="profiles", deals=2, series=3, totals=True, record=file)
    decisions = read_records(file, observation="profiles")
    assert sorted(row.tobytes() for row in decisions.observations[decisions.agents == "policy"]) == sorted(
        shown
    )


def test_encode_reads_earlier_games_and_totals():
    rules = {"minCard": 10, "maxCard": 11, "removed": 0, "chips": 2}
    start = {"card": 10, "tokens": 0, "player": 0, "hands": [[]] * 3, "chips": [2] * 3, "history": []}
    start["rules"] = rules
    game = [{"card": 11, "tokens": 1, "player": 1}, {"card": 10, "tokens": 1, "player": 2}]
    positions = [start, {**start, "earlier": [game]}, {**start, "totals": [0, 9, 9]}]
    assert len({row.tobytes() for row in encode(positions, observation="profiles")}) == 3
    with pytest.raises(ValueError, match=r"earlier\[0\] lists 1 cards"):
        encode({**start, "earlier": [game[:1]]})
