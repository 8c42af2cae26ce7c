import json
import runpy
import subprocess
import threading
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from test_tools import POSITION

from nothanks_rl import NoThanksEnv, NoThanksVectorEnv, evaluate, load_encoder, load_model, save_model
from nothanks_rl._process import find_command

torch = pytest.importorskip("torch")
nn = torch.nn


class Network(nn.Module):
    """As people write them: a functional ReLU, layers out of order, dropout and no last bias."""

    def __init__(self, inputs, outputs=2, activation=torch.relu):
        super().__init__()
        torch.manual_seed(1)
        self.last = nn.Linear(16, outputs, bias=False)
        self.first = nn.Linear(inputs, 16)
        self.dropout = nn.Dropout()
        self.activation = activation

    def forward(self, observations):
        return self.last(self.dropout(self.activation(self.first(observations))))


def test_a_loaded_model_plays_as_it_does_in_the_arena(tmp_path):
    model = load_model("champion-1")
    rated = evaluate(model.act, "advice", observation=model.encoder, deals=20)
    assert rated == evaluate("champion-1", "advice", deals=20)
    with NoThanksEnv(observation=model.encoder) as env:
        np.testing.assert_array_equal(env.reset(options={"position": POSITION})[0], model.encode(POSITION))
    assert model.encode(POSITION).shape == (230,)

    save_model(model, tmp_path / "copy")
    copy = load_model(tmp_path / "copy").metadata
    for name in "checksum", "encoder", "players", "rules", "winShares":
        assert copy[name] == model.metadata[name]


def test_a_loaded_model_keeps_its_house_rules(tmp_path):
    save_model(Network(143), tmp_path / "first", house_rules=True)
    save_model(load_model(tmp_path / "first"), tmp_path / "copy")
    assert evaluate(tmp_path / "copy", "random", rules={"chips": 9}, deals=2)[0]["games"] == 6


@pytest.mark.parametrize("outputs", [1, 2, 5])
def test_a_saved_network_gives_the_same_logit(outputs, tmp_path):
    network = Network(91, outputs)
    save_model(network, tmp_path, observation="derived", players=4)
    assert network.training
    inputs = torch.rand(50, 91)
    theirs = network.eval()(inputs)
    expected = theirs[:, 1] - theirs[:, 0] if outputs == 2 else theirs[:, 0]
    torch.testing.assert_close(load_model(tmp_path)(inputs)[:, 0], expected)


def chain(*between):
    torch.manual_seed(2)
    return nn.Sequential(nn.Linear(143, 8), *between, nn.Linear(8, 2))


class Written(nn.Module):
    """A policy head and a value head, joined in whatever way `forward` says."""

    def __init__(self, forward):
        super().__init__()
        torch.manual_seed(3)
        self.value, self.policy, self.body = nn.Linear(8, 1), nn.Linear(8, 2), nn.Linear(143, 8)
        self.run = forward
        self.lock = threading.Lock()

    def forward(self, observations):
        return self.run(self, self.body(observations.float()).tanh())


ACTIVATIONS = [
    *(nn.Identity(), nn.ReLU(inplace=True), nn.ReLU6(), nn.LeakyReLU(0.05), nn.ELU(), nn.SELU(), nn.GELU()),
    *(nn.SiLU(), nn.Mish(), nn.Sigmoid(), nn.Softplus(), nn.Softsign(), nn.Tanh()),
]


def test_every_activation_means_the_same_in_pytorch_tfjs_and_onnx(tmp_path):
    torch.manual_seed(1)
    hidden = [module for activation in ACTIVATIONS for module in (activation, nn.Linear(8, 8))]
    network = chain(*hidden)
    for weights in network.parameters():
        nn.init.normal_(weights, std=0.5)
    save_model(network, tmp_path)
    model = load_model(tmp_path)
    kinds = [type(module) for module in model if not isinstance(module, nn.Linear)]
    assert kinds == [type(activation) for activation in ACTIVATIONS[1:]]
    observations = torch.rand(50, 143)
    expected = network(observations).diff()[:, 0].detach()
    torch.testing.assert_close(model(observations)[:, 0], expected, atol=1e-4, rtol=1e-4)

    command = find_command()
    library = Path(command[1]).parents[1] / "index.js"
    script = f"""import {{ loadModelAgent }} from "{library.as_uri()}";
        console.log((await loadModelAgent('.')).decide({json.dumps(POSITION)}).probabilities.take);"""
    chance = subprocess.check_output([command[0], "--input-type=module", "-e", script], cwd=tmp_path)
    logit = network(torch.tensor(model.encode(POSITION))).diff()
    assert float(chance) == pytest.approx(logit.sigmoid().item(), rel=1e-3)

    subprocess.run([*command, "export", tmp_path, "--onnx", tmp_path / "model.onnx"], check=True)
    session = pytest.importorskip("onnxruntime").InferenceSession(tmp_path / "model.onnx")
    (outputs,) = session.run(["outputs"], {"observations": observations.numpy()})
    np.testing.assert_allclose(outputs[:, 0], expected, atol=1e-3)


@pytest.mark.filterwarnings("ignore:.*torch.jit")
@pytest.mark.parametrize(
    "make",
    [
        lambda: Written(lambda net, hidden: net.policy(hidden)),
        lambda: Written(lambda net, hidden: (net.value(hidden), net.policy(hidden))),
        lambda: Written(lambda net, hidden: {"logits": net.policy(hidden), "value": net.value(hidden)}),
        lambda: Written(lambda net, hidden: torch.distributions.Categorical(logits=net.policy(hidden))),
        lambda: Written(lambda net, hidden: net.policy(hidden).softmax(-1)),
        lambda: torch.jit.script(nn.Sequential((net := Written(None)).body, nn.Tanh(), net.policy)),
        lambda: nn.Sequential((net := Written(None)).body, nn.Tanh(), net.policy).double(),
    ],
)
def test_how_a_module_is_written_makes_no_difference(make, tmp_path):
    save_model(make(), tmp_path)
    observations = torch.rand(50, 143)
    expected = Written(lambda net, hidden: net.policy(hidden))(observations).diff()[:, 0]
    torch.testing.assert_close(load_model(tmp_path)(observations)[:, 0], expected)


@pytest.mark.parametrize("algorithm", ["PPO", "DQN"])
def test_a_default_policy_of_stable_baselines_saves_as_it_is(algorithm, tmp_path):
    with NoThanksEnv() as env:
        learner = getattr(pytest.importorskip("stable_baselines3"), algorithm)("MlpPolicy", env, seed=1)
    observations = np.random.default_rng(1).normal(size=(200, 143)).astype(np.float32)
    expected = learner.predict(observations, deterministic=True)[0]
    assert 0 < expected.mean() < 1
    for network in learner, learner.policy:
        save_model(network, tmp_path)
        np.testing.assert_array_equal(load_model(tmp_path).act(observations), expected)


@pytest.mark.parametrize(
    ("network", "message"),
    [
        (chain(nn.LayerNorm(8), nn.ReLU()), "computes layer_norm, relu on the way"),
        (chain(nn.Hardswish()), "computes hardswish"),
        (Written(lambda net, hidden: net.policy(hidden) + net.value(hidden)), "computes add"),
        (nn.Sequential(nn.BatchNorm1d(143, eps=1), nn.Linear(143, 2)), "computes batch_norm"),
        (Written(lambda net, hidden: net.missing), "fails on a batch of observations: .*'missing'"),
        (Written(lambda net, hidden: (net.value(hidden), net.value(hidden))), "one has two columns"),
        (Network(102), 'takes 102 inputs, but the observation "planes" for 3 players gives 143'),
        (Network(143, 3), "has 3 outputs, expected 1 or 2 or 4 or 7"),
    ],
)
def test_a_network_that_would_play_otherwise_is_refused(network, message, tmp_path):
    with pytest.raises(ValueError, match=message):
        save_model(network, tmp_path / "model")
    assert not (tmp_path / "model").exists()


def test_a_models_own_encoder_must_be_named(tmp_path):
    file = tmp_path / "mine.mjs"
    file.write_text(
        "export default { name: 'mine', features: { card: [0, 35] }, encode: (at) => [at.card] };"
    )
    save_model(Network(1), tmp_path / "model", observation=file)
    with pytest.raises(ValueError, match='needs the custom encoder "mine"'):
        NoThanksEnv(opponents=tmp_path / "model")
    load_encoder(file)
    assert load_model(tmp_path / "model").encode(POSITION).tolist() == [26]
    assert evaluate(tmp_path / "model", "random", deals=2)[0]["games"] == 6


def test_onnxruntime_gives_the_same_outputs(tmp_path):
    onnxruntime = pytest.importorskip("onnxruntime")
    file = tmp_path / "champion.onnx"
    subprocess.run([*find_command(), "export", "champion-1", "--onnx", file], check=True)
    pytest.importorskip("onnx").checker.check_model(file, full_check=True)
    model = load_model("champion-1")
    with closing(NoThanksVectorEnv(64, observation=model.encoder)) as envs:
        envs.reset(seed=1)
        observations = [envs.step(np.arange(64) % (turn + 2) == 0)[0] for turn in range(9)][-1]
    session = onnxruntime.InferenceSession(file)
    outputs, chances = session.run(["outputs", "take_probability"], {"observations": observations})
    expected = model(torch.tensor(observations)).detach()
    np.testing.assert_allclose(outputs, expected.numpy(), atol=1e-4)
    np.testing.assert_allclose(chances, expected[:, 0].sigmoid().numpy(), atol=1e-5)
    assert json.loads(session.get_modelmeta().custom_metadata_map["nothanks"]) == model.metadata


def test_the_self_play_example_credits_each_seat_and_runs(tmp_path):
    example = runpy.run_path(str(Path(__file__).parents[2] / "examples" / "self_play_ppo.py"))
    # One game that ends at its second step, then the first step of the next.
    rewards = torch.tensor([[[0.0, 0, 0]], [[1, -2, 1]], [[0, 0, 0]]])
    values = torch.tensor([[[0.0, 0, 0]], [[1, 0, 0]], [[5, 5, 5]], [[6, 5, 4]]])
    advantages = example["gae"](values, rewards, torch.tensor([[False], [True], [False]]))
    torch.testing.assert_close(advantages[:, 0], torch.tensor([[1, -1.6, 0.8], [0, -2, 1], [1, 0, -1]]))
    save_model(example["train"](1, seed=1), tmp_path, observation="derived")
    assert load_model(tmp_path).metadata["players"] == [3]
