"""The parts of `load_model` and `save_model` that need PyTorch."""

import contextlib
import copy
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn

from ._bridge import Observation
from ._tools import Position, encode

_HARMLESS = (nn.Linear, nn.ReLU, nn.Dropout, nn.Flatten, nn.Identity, nn.Sequential)


class Model(nn.Sequential):
    """A trained network. Output 0 is the logit of taking, and docs/models.md lists the others."""

    metadata: dict[str, Any]

    @classmethod
    def from_layers(cls, layers: Sequence[Mapping[str, Observation]], metadata: dict[str, Any]) -> "Model":
        modules: list[nn.Module] = []
        for layer in layers:
            # Without initial weights, loading a model draws nothing from the caller's generator.
            inputs, units = layer["kernel"].shape
            linear = nn.Linear(inputs, units, device="meta")
            linear.weight = nn.Parameter(torch.from_numpy(layer["kernel"].T.copy()))
            linear.bias = nn.Parameter(torch.from_numpy(layer["bias"]))
            modules += [linear, nn.ReLU()]
        model = cls(*modules[:-1])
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


def _refusal(problem: str) -> ValueError:
    return ValueError(
        f"the network {problem}, expected only Linear layers with ReLU between them, as in "
        "nn.Sequential(nn.Linear(n, 64), nn.ReLU(), nn.Linear(64, 2))"
    )


def _trace(network: nn.Module) -> tuple[torch.Tensor, list[nn.Linear], torch.Tensor]:
    """Random inputs, the Linear layers that they pass through in order, and the outputs."""
    linears = [module for module in network.modules() if isinstance(module, nn.Linear)]
    used: list[nn.Linear] = []
    for linear in linears:
        linear.register_forward_hook(lambda layer, *_: used.append(layer))
    generator = torch.Generator().manual_seed(0)
    # Layers may be declared in any order, so any of them may be the first.
    for linear in linears:
        used.clear()
        inputs = 2 * torch.randn(256, linear.in_features, dtype=torch.float64, generator=generator)
        with contextlib.suppress(RuntimeError, TypeError):
            if isinstance(outputs := network(inputs), torch.Tensor) and used:
                return inputs, used, outputs
    raise _refusal("is no single chain from observations to outputs")


def _bytes(tensor: torch.Tensor) -> bytes:
    return bytes(tensor.float().numpy().tobytes())


def dense_layers(network: nn.Module) -> list[dict[str, bytes]]:
    """The weights of a ReLU network. Its `forward` may be any code, so it is run to see that it is one."""
    if not isinstance(network, nn.Module):
        raise ValueError(f"network is {network!r}, expected a torch.nn.Module")
    network = copy.deepcopy(network).cpu().double().eval().requires_grad_(False)
    for module in network.modules():
        if module is not network and not (list(module.children()) or isinstance(module, _HARMLESS)):
            raise _refusal(f"has a {type(module).__name__}")
    if not all(weights.isfinite().all() for weights in network.parameters()):
        raise ValueError("some of the network's weights are not finite")

    rows, linears, outputs = _trace(network)
    layers = []
    for index, linear in enumerate(linears):
        if rows.shape[1] != linear.in_features:
            raise _refusal("is no single chain from observations to outputs")
        bias = torch.zeros(linear.out_features) if linear.bias is None else linear.bias
        rows = (rows.relu() if index else rows) @ linear.weight.T + bias
        layers.append({"kernel": _bytes(linear.weight.T), "bias": _bytes(bias)})
    if outputs.numel() != rows.numel() or not torch.allclose(outputs.double().reshape(rows.shape), rows):
        raise _refusal("computes something else")
    return layers
