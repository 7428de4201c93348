"""Exports a module, and proves that the graph computes the same at other sizes."""

from collections.abc import Callable, Sequence

import onnx
import onnxruntime
import torch
from torch import Tensor, nn

from .errors import ExportError
from .full_context import FullContext
from .modes import inference_copy
from .portable import make_portable
from .trace import Signature, trace
from .untrained import warning_if_untrained

TOLERANCE = 1e-3  # of the largest output
FROZEN_SIZE = "look for a size that forward() turns into a Python number, with len(), int() or range()"


def export_graph(
    label: str,
    module: nn.Module,
    signature: Signature,
    examples: Sequence[Sequence[Tensor]],
    batch_statistics: bool,
    advice: str = FROZEN_SIZE,
) -> bytes:
    """Traces on the first example and verifies on all: an exporter freezes sizes without any error."""
    model = inference_copy(module, batch_statistics)
    with warning_if_untrained(label, model):
        expected = [run(label, model, inputs, len(signature.outputs)) for inputs in examples]
    convert: Callable[..., onnx.ModelProto] = FullContext.to_onnx if isinstance(model, FullContext) else trace
    try:
        graph = _serialise(convert(make_portable(model), signature, examples[0]), signature, expected[0])
        session = _load(graph)
    except Exception as error:  # neither the exporters' errors nor ONNX Runtime's have a narrower base
        raise ExportError(f"{label} cannot be written as an ONNX graph that loads: {error}") from error

    for inputs, wanted in zip(examples, expected, strict=True):
        if fault := _fault(session, inputs, wanted):
            raise ExportError(f"{label}: on {shapes(inputs)} the graph {fault}; {advice}")
    # Unless told not to, fewfold batches the rows of a graph's only input as it sees fit.
    rebatched = len(signature.inputs) == 1 and not batch_statistics
    if rebatched and (fault := _fault(session, [examples[0][0][:1]], [expected[0][0][:1]])):
        raise ExportError(
            f"{label}: on one row of a batch the graph {fault}; "
            "pass batch_statistics=True if the rows of a batch are meant to affect each other"
        )
    return graph


@torch.no_grad()
def run(label: str, module: nn.Module, inputs: Sequence[Tensor], count: int = 1) -> list[Tensor]:
    """The module's `count` outputs."""
    advice = "Wrap(module, lambda module, x: ...) calls it another way"
    try:
        result = module(*(tensor.clone() for tensor in inputs))  # forward() may work in place
    except (RuntimeError, TypeError) as error:
        raise ExportError(f"{label} fails on {shapes(inputs)} ({error}); {advice}") from error
    outputs = list(result) if isinstance(result, tuple) else [result]
    if len(outputs) != count or not all(isinstance(output, Tensor) for output in outputs):
        wanted = "one tensor" if count == 1 else f"{count} tensors"
        raise ExportError(f"{label} must return {wanted}, not a {type(result).__name__}; {advice}")
    if not all(output.isfinite().all() for output in outputs):
        raise ExportError(f"{label} returns NaN or infinity in PyTorch; check its weights")
    return outputs


def shapes(tensors: Sequence[Tensor]) -> str:
    return " and ".join(str(list(tensor.shape)) for tensor in tensors)


def _serialise(model: onnx.ModelProto, signature: Signature, outputs: Sequence[Tensor]) -> bytes:
    """States the outputs' fixed sizes, which fewfold reads and the exporter often loses track of."""
    del model.graph.output[:]
    for (name, axes), output in zip(signature.outputs.items(), outputs, strict=True):
        shape: list[str | int] = [*axes, *output.shape[len(axes) :]]
        model.graph.output.append(onnx.helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, shape))
    return bytes(model.SerializeToString())


def _load(graph: bytes) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4  # failures are raised; no need to print them too
    options.intra_op_num_threads = torch.get_num_threads()
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])


def _fault(
    session: onnxruntime.InferenceSession, inputs: Sequence[Tensor], expected: Sequence[Tensor]
) -> str | None:
    try:
        feed = {info.name: tensor.numpy() for info, tensor in zip(session.get_inputs(), inputs, strict=True)}
        outputs = [torch.from_numpy(array) for array in session.run(None, feed)]
    except Exception as error:
        return f"fails ({error})"
    for actual, wanted in zip(outputs, expected, strict=True):
        if actual.shape != wanted.shape:
            return f"gives {shapes([actual])} where PyTorch gives {shapes([wanted])}"
        if not (gap := (actual - wanted).abs().max()) <= TOLERANCE * wanted.abs().max():  # NaN fails too
            return f"differs from PyTorch by {gap:.2g}"
    return None
