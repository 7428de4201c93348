"""EasyFSL (github.com/sicara/easy-few-shot-learning) models, split into the graphs that fewfold runs.

Exported as it stands, such a model takes only queries: its support set is frozen into the graph.
"""

import copy
from functools import partial
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from .encoder import Encoder, Preprocess, export_encoder
from .errors import ExportError
from .full_context import FullContext
from .probe import Transform
from .scorer import export_scorer
from .wrap import Wrap


def export_easyfsl(
    name: str,
    model: nn.Module,
    transform: Transform,
    *,
    preprocess: Preprocess | None = None,
    config: str | Path = "adapters.json",
    folder: str | Path | None = None,
) -> Encoder:
    """Exports PrototypicalNetworks, SimpleShot, MatchingNetworks, RelationNetworks or FEAT.

    The scorer and its encoder are both called `name`. The other arguments are `export_encoder`'s.
    """
    options = _options(model)
    features = Wrap(model, lambda model, images: model.compute_features(images))  # centred and normalised
    encoder = export_encoder(name, features, transform, preprocess=preprocess, config=config, folder=folder)
    export_scorer(name, encoder, reference=partial(_scores, model), **options)
    return encoder


def _options(model: Any) -> dict[str, Any]:
    lineage = [kind.__name__ for kind in type(model).__mro__ if kind.__module__.startswith("easyfsl.")]
    match lineage:
        case ["PrototypicalNetworks", *_]:
            return {"type": "protonet", "distance": "euclidean"}
        case ["SimpleShot", *_]:
            return {"type": "protonet", "distance": "cosine"}
        case ["FEAT", *_]:
            head = Wrap(model.attention_module, lambda attention, x: attention(x, x, x)[0])
            return {"type": "feat", "head": head, "distance": "euclidean", "temperature": 1}
        case ["RelationNetworks", *_]:
            head = Wrap(model.relation_module, lambda relation, pairs: relation(pairs).view(-1, 1))
            return {"type": "relationnet", "head": head, "pool": "mean"}
        case ["MatchingNetworks", *_]:
            context = FullContext(model.support_features_encoder, model.query_features_encoding_cell)
            return {"type": "matchingnet", "head": context, "variant": "easyfsl"}
    raise ExportError(
        f"cannot export a {type(model).__name__} in one call, only EasyFSL's PrototypicalNetworks, "
        "SimpleShot, MatchingNetworks, RelationNetworks and FEAT; use export_encoder and export_scorer"
    )


def _scores(original: Any, support: Tensor, queries: Tensor) -> Tensor:
    model = copy.copy(original)  # shares the weights, but not the stored support set
    model.use_softmax = False
    way, shot = support.shape[:2]
    labels = torch.arange(way, device=support.device).repeat_interleave(shot)
    model.process_support_set(support.flatten(0, 1), labels)
    scores: Tensor = model(queries)
    return scores
