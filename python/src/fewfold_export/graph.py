"""Turns a module into an ONNX graph, and proves that the graph computes the same at other sizes."""

import io
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import onnx
import onnxruntime
import torch
from torch import Tensor, nn

from .errors import ExportError
from .modes import inference_copy
from .portable import make_portable

OPSET = 17
TOLERANCE = 1e-3  # of the largest output


@dataclass(frozen=True)
class Signature:
    """A graph's tensors, each with the names of its leading, dynamic axes."""

    inputs: Mapping[str, Sequence[str]]
    outputs: Mapping[str, Sequence[str]]
    rows_are_independent: bool
    advice: str = "look for a size that forward() turns into a Python number, with len(), int() or range()"


def export_graph(
    label: str,
    module: nn.Module,
    signature: Signature,
    examples: Sequence[Sequence[Tensor]],
    batch_statistics: bool,
) -> bytes:
    """Traces on the first example and verifies on all: a tracer freezes sizes without any error."""
    original = inference_copy(module, batch_statistics)
    expected = [run(label, original, inputs, len(signature.outputs)) for inputs in examples]
    graph = _trace(label, make_portable(original), signature, examples[0], expected[0])

    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4  # failures are raised; no need to print them too
    options.intra_op_num_threads = torch.get_num_threads()
    session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])

    def fault(inputs: Sequence[Tensor], wanted: Sequence[Tensor]) -> str | None:
        feed = {name: tensor.numpy() for name, tensor in zip(signature.inputs, inputs, strict=True)}
        try:
            actual = [torch.from_numpy(array) for array in session.run(None, feed)]
        except Exception as error:  # ONNX Runtime's errors have no narrower base
            return f"fails ({error})"
        return next(filter(None, map(_difference, actual, wanted)), None)

    for inputs, wanted in zip(examples, expected, strict=True):
        if problem := fault(inputs, wanted):
            raise ExportError(f"{label}: on {_shapes(inputs)} the graph {problem}; {signature.advice}")
    if signature.rows_are_independent and not batch_statistics:
        alone = [tensor[:1] for tensor in examples[0]]
        if problem := fault(alone, [tensor[:1] for tensor in expected[0]]):
            raise ExportError(
                f"{label}: on one row of a batch the graph {problem}; "
                "pass batch_statistics=True if the rows of a batch are meant to affect each other"
            )
    return graph


@torch.no_grad()
def run(label: str, module: nn.Module, inputs: Sequence[Tensor], count: int = 1) -> list[Tensor]:
    """The module's `count` outputs."""
    advice = "use Wrap(module, lambda module, x: ...) to call it another way"
    try:
        result = module(*(tensor.clone() for tensor in inputs))  # forward() may work in place
    except (RuntimeError, TypeError) as error:
        raise ExportError(f"{label} fails on {_shapes(inputs)} ({error}); {advice}") from error
    outputs = list(result) if isinstance(result, tuple) else [result]
    if len(outputs) != count or not all(isinstance(output, Tensor) for output in outputs):
        wanted = "one tensor" if count == 1 else f"{count} tensors"
        raise ExportError(f"{label} must return {wanted}, not a {type(result).__name__}; {advice}")
    if not all(output.isfinite().all() for output in outputs):
        raise ExportError(f"{label} returns NaN or infinity in PyTorch; check its weights")
    return outputs


def _trace(
    label: str, module: nn.Module, signature: Signature, inputs: Sequence[Tensor], outputs: Sequence[Tensor]
) -> bytes:
    tensors = {**signature.inputs, **signature.outputs}
    file = io.BytesIO()
    try:
        # The tracer warns of what might go wrong, and verification finds what did. It is used because it
        # acts alike in every PyTorch since 2.4, is quick, and exports scripted loops.
        with warnings.catch_warnings(), torch.no_grad():
            warnings.simplefilter("ignore")
            torch.onnx.export(
                module,
                tuple(tensor.clone() for tensor in inputs),
                file,  # type: ignore[arg-type]
                input_names=list(signature.inputs),
                output_names=list(signature.outputs),
                dynamic_axes={name: dict(enumerate(axes)) for name, axes in tensors.items()},
                opset_version=OPSET,
                dynamo=False,
            )
    except RuntimeError as error:
        raise ExportError(f"{label}: PyTorch cannot export it: {error}") from error

    # The tracer often loses track of the fixed sizes of an output, and fewfold reads them from the graph.
    model = onnx.load_from_string(file.getvalue())
    for info, (name, axes), output in zip(
        model.graph.output, signature.outputs.items(), outputs, strict=True
    ):
        shape: list[str | int] = [*axes, *output.shape[len(axes) :]]
        info.CopyFrom(onnx.helper.make_tensor_value_info(name, info.type.tensor_type.elem_type, shape))
    return bytes(model.SerializeToString())


def _difference(actual: Tensor, wanted: Tensor) -> str | None:
    if actual.shape != wanted.shape:
        return f"gives {_shapes([actual])} where PyTorch gives {_shapes([wanted])}"
    error = (actual - wanted).abs().max().item()
    return None if error <= TOLERANCE * wanted.abs().max() else f"differs from PyTorch by {error:.2g}"


def _shapes(tensors: Sequence[Tensor]) -> str:
    return " and ".join(str(list(tensor.shape)) for tensor in tensors)
