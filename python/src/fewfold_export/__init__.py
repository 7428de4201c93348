"""Exports a PyTorch few-shot classifier for fewfold: ONNX graphs, adapters.json entries and probes."""

from .checkpoints import load_checkpoint
from .encoder import Encoder, export_encoder
from .errors import ExportError
from .features import save_features
from .from_easyfsl import export_easyfsl
from .from_feat import export_feat_checkpoint
from .scorer import export_scorer
from .wrap import Wrap

__all__ = [
    "Encoder",
    "ExportError",
    "Wrap",
    "export_easyfsl",
    "export_encoder",
    "export_feat_checkpoint",
    "export_scorer",
    "load_checkpoint",
    "save_features",
]
