"""The parts of `load_model` and `save_model` that need PyTorch."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.distributions import Distribution
from torch.utils._python_dispatch import TorchDispatchMode

from ._bridge import Observation
from ._tools import Position, encode

# By their names in tfjs.
_ACTIVATIONS: dict[str, Callable[[], nn.Module]] = {
    "linear": nn.Identity,
    "relu": nn.ReLU,
    "relu6": nn.ReLU6,
    "elu": nn.ELU,
    "selu": nn.SELU,
    "gelu": nn.GELU,
    "swish": nn.SiLU,
    "mish": nn.Mish,
    "sigmoid": nn.Sigmoid,
    "softplus": nn.Softplus,
    "softsign": nn.Softsign,
    "tanh": nn.Tanh,
}


def _activation(layer: Mapping[str, Any]) -> nn.Module:
    name = layer["activation"]
    return nn.LeakyReLU(layer["alpha"]) if name == "leakyRelu" else _ACTIVATIONS[name]()


class Model(nn.Sequential):
    """A trained network. Output 0 is the logit of taking, and docs/models.md lists the others."""

    metadata: dict[str, Any]

    @classmethod
    def from_layers(cls, layers: Sequence[Mapping[str, Any]], metadata: dict[str, Any]) -> "Model":
        modules: list[nn.Module] = []
        for layer in layers:
            # Without initial weights, loading a model draws nothing from the caller's generator.
            inputs, units = layer["kernel"].shape
            linear = nn.Linear(inputs, units, device="meta")
            linear.weight = nn.Parameter(torch.from_numpy(layer["kernel"].T.copy()))
            linear.bias = nn.Parameter(torch.from_numpy(layer["bias"]))
            modules += [linear] if layer["activation"] == "linear" else [linear, _activation(layer)]
        model = cls(*modules)
        model.metadata = metadata
        return model

    @property
    def encoder(self) -> dict[str, Any]:
        """As an environment's `observation`, this gives the model's inputs at any table that fits."""
        return dict(self.metadata["encoder"])

    def encode(self, positions: Position | Sequence[Position]) -> Observation:
        """Its inputs for a position, or a row of them for each."""
        return encode(positions, observation=self.encoder)

    def act(self, observations: Observation) -> NDArray[np.int64]:
        """The likelier action for each observation."""
        with torch.no_grad():
            logits = self(torch.as_tensor(observations).to(next(self.parameters())))[..., 0]
        actions: NDArray[np.int64] = (logits > 0).long().cpu().numpy()
        return actions


class _Linear(NamedTuple):
    """A Linear layer as it ran, and the operations that came after it."""

    inputs: Tensor
    kernel: Tensor
    bias: Tensor
    sums: Tensor
    later: list[str]


class _Trace(TorchDispatchMode):
    """Watches a `forward` from below, so that it makes no difference how that is written."""

    def __init__(self) -> None:
        super().__init__()
        self.first: list[str] = []
        self.linears: list[_Linear] = []

    def __torch_dispatch__(self, func: Any, _types: Any, args: Any = (), kwargs: Any = None) -> Any:
        result = func(*args, **(kwargs or {}))
        name = func.overloadpacket.__name__
        if name in ("addmm", "mm"):
            *bias, inputs, kernel = args
            offsets = bias[0] if bias else result.new_zeros(result.shape[1])
            # Copies, since an activation may work in place.
            self.linears.append(_Linear(inputs.clone(), kernel, offsets, result.clone(), []))
        elif not func.is_view and name not in ("_to_copy", "clone", "empty"):
            (self.linears[-1].later if self.linears else self.first).append(name.removeprefix("native_"))
        return result


def _policy_outputs(network: nn.Module, observations: Tensor) -> Tensor:
    # Stable-Baselines3's policies answer a call with actions.
    if hasattr(network, "get_distribution"):
        outputs = network.get_distribution(observations).distribution
    else:
        outputs = (network.q_net if hasattr(network, "q_net_target") else network)(observations)
    parts = list(outputs.values()) if isinstance(outputs, Mapping) else outputs
    parts = parts if isinstance(parts, tuple | list) else [parts]
    tensors = [part.logits if isinstance(part, Distribution) else part for part in parts]
    if len(tensors) > 1:
        # A single column could as well be a value as the logit of taking.
        tensors = [part for part in tensors if isinstance(part, Tensor) and part.shape[1:] == (2,)]
    if len(tensors) != 1 or not isinstance(tensors[0], Tensor):
        raise TypeError("expected it to return one tensor, or several of which one has two columns")
    return tensors[0]


def _run(network: nn.Module, kernels: Sequence[Tensor]) -> tuple[Tensor, _Trace, Tensor]:
    """Random observations, what the network does with them, and its outputs."""
    failures: list[tuple[int, Exception]] = []
    # Layers may be declared in any order, so any of them may be the first.
    for width in dict.fromkeys(kernel.shape[1] for kernel in kernels):
        # Small rows and large ones, since some activations differ only far from 0.
        rows = torch.randn(256, width, generator=torch.Generator().manual_seed(0))
        rows = (rows * torch.logspace(-1, 2, 256)[:, None]).to(kernels[0])
        trace = _Trace()
        try:
            with torch.no_grad(), trace:
                return rows, trace, _policy_outputs(network, rows.clone())
        except Exception as error:
            failures.append((len(trace.linears), error))
    _, cause = max(failures, key=lambda failure: failure[0])
    raise ValueError(f"the network fails on a batch of observations: {cause}") from cause


def _distance(found: Tensor, wanted: Tensor) -> float:
    if found.numel() != wanted.numel():
        return float("inf")
    found, wanted = found.double(), wanted.double().reshape(found.shape)
    return float(((found - wanted).abs() / (1 + wanted.abs())).nan_to_num(1).max())


_TOLERANCE = 1e-4


def _find_activation(sums: Tensor, results: Tensor, is_last: bool) -> dict[str, Any] | None:
    """What turns a layer's `sums` into `results`, if an activation does."""
    if sums.numel() != results.numel():
        return None
    lowest = sums.argmin()
    alpha = float(results.flatten()[lowest] / sums.flatten()[lowest])
    layers: list[dict[str, Any]] = [{"activation": name} for name in _ACTIVATIONS]
    layers.append({"activation": "leakyRelu", "alpha": alpha})
    guesses = [(layer, _activation(layer)(sums)) for layer in layers]
    if is_last and sums.shape[1] == 2:
        # A model's outputs are the logits behind such probabilities.
        guesses += [(layers[0], sums.softmax(1)), (layers[0], sums.log_softmax(1))]
    layer, guess = min(guesses, key=lambda pair: _distance(pair[1], results))
    return layer if _distance(guess, results) < _TOLERANCE else None


def _bytes(tensor: Tensor) -> bytes:
    return bytes(tensor.detach().float().cpu().numpy().tobytes())


def dense_layers(network: nn.Module) -> list[dict[str, Any]]:
    """The Linear layers between a network's observations and its moves, each with its activation."""
    if not isinstance(network, nn.Module):
        raise ValueError(f"network is {network!r}, expected a torch.nn.Module")
    # What `torch.compile` was given.
    network = getattr(network, "_orig_mod", network)
    kernels = [weights for weights in network.parameters() if weights.ndim == 2]
    if not kernels:
        raise ValueError("the network has no Linear layer")
    if not all(weights.isfinite().all() for weights in network.parameters()):
        raise ValueError("some of the network's weights are not finite")
    modes = [(module, module.training) for module in network.modules()]
    try:
        rows, trace, results = _run(network.eval(), kernels)
    finally:
        for module, training in modes:
            module.training = training

    # From the outputs backward, which leaves out branches such as a critic.
    layers: list[dict[str, Any]] = []
    unexplained = trace.first
    for linear in reversed(trace.linears):
        if layer := _find_activation(linear.sums, results, is_last=not layers):
            layers.insert(0, {"kernel": _bytes(linear.kernel), "bias": _bytes(linear.bias), **layer})
            results, unexplained = linear.inputs, trace.first
            if _distance(rows, results) < _TOLERANCE:
                return layers
        elif unexplained is trace.first:
            unexplained = linear.later
    raise ValueError(
        f"the network computes {', '.join(dict.fromkeys(unexplained)) or 'something else'} on the way to its "
        "outputs, expected a chain of Linear layers, each with at most one common activation"
    )
