"""Runs fewfold's commands and returns their results as pandas DataFrames. It does not load PyTorch."""

from ._commands import compare, evaluate, predict
from ._errors import FewfoldError, GateError, InputError

__all__ = ["FewfoldError", "GateError", "InputError", "compare", "evaluate", "predict"]
