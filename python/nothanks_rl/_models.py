"""Models' folders to and from PyTorch, which is imported only when one of these is called."""

from collections.abc import Sequence
from contextlib import closing
from typing import TYPE_CHECKING

from ._bridge import Bridge, Encoder, Name, Rules, camel_case

if TYPE_CHECKING:
    from stable_baselines3.common.base_class import BaseAlgorithm
    from torch import nn

    from ._torch import Model


def load_model(name: Name) -> "Model":
    """A shipped opponent or a model's folder, as a `torch.nn.Sequential` that can encode its own inputs."""
    from ._torch import Model

    with closing(Bridge()) as bridge:
        reply = bridge.call("loadModel", name=name)
    return Model.from_layers(reply["layers"], reply["metadata"])


def save_model(
    network: "nn.Module | BaseAlgorithm",
    folder: Name,
    *,
    observation: Encoder | None = None,
    hidden_chips: bool = False,
    players: int | Sequence[int] | None = None,
    rules: Rules | Sequence[Rules] | None = None,
    house_rules: bool | None = None,
    win_shares: bool | None = None,
    overwrite: bool = False,
) -> None:
    """Makes a model's folder from a PyTorch network of Linear layers and common activations.

    It may be a Stable-Baselines3 model or policy. Its outputs are the logit of taking, or the logits of
    passing and taking, or the logit of taking and a value for each seat. The options, with the defaults of an
    environment, say where it was trained. A network from `load_model` keeps its own.
    """
    from ._torch import Model, dense_layers

    options = camel_case(
        {
            "observation": observation,
            "hidden_chips": hidden_chips,
            "players": players,
            "rules": rules,
            "house_rules": house_rules,
            "win_shares": win_shares,
            "overwrite": overwrite,
        }
    )
    if hasattr(network, "get_vec_normalize_env"):
        if getattr(network.get_vec_normalize_env(), "norm_obs", False):
            raise ValueError("the model was trained on normalized observations, expected norm_obs=False")
        network = network.policy
    if isinstance(network, Model) and hasattr(network, "metadata"):
        kept = network.metadata.keys() & {"players", "rules", "houseRules", "winShares"}
        own = {name: network.metadata[name] for name in kept}
        options = {"observation": network.encoder, **own, **options}
    layers = dense_layers(network)
    with closing(Bridge()) as bridge:
        bridge.call("saveModel", folder=folder, options={**options, "layers": layers})
