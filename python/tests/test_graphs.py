"""Each trap of a plain ONNX export is either avoided or refused."""

import copy
from pathlib import Path
from typing import Any

import onnx
import onnxruntime
import pytest
import torch
from easyfsl import methods
from torch import Tensor, nn
from torch.nn import functional
from torchvision import transforms

from fewfold_export import ExportError, Wrap, export_easyfsl, export_encoder, export_scorer
from models import WIDTH, Conv4, SetFunction, block
from support import TRANSFORM, images, randomised, read


def run(path: str, *inputs: Tensor) -> list[Tensor]:
    session = onnxruntime.InferenceSession(path)
    feed = {info.name: tensor.numpy() for info, tensor in zip(session.get_inputs(), inputs, strict=True)}
    return [torch.from_numpy(array) for array in session.run(None, feed)]


def assert_encodes_like(module: nn.Module, count: int = 7) -> None:
    batch = images(count)
    torch.testing.assert_close(run("e-encoder.onnx", batch)[0], module(batch), atol=1e-4, rtol=1e-4)


def test_a_module_in_training_mode_is_exported_as_at_test_time() -> None:
    module = randomised(nn.Sequential(Conv4(), nn.Dropout()))
    export_encoder("e", module, TRANSFORM)
    assert_encodes_like(module.eval())


def test_batch_statistics_are_kept_on_request() -> None:
    module = randomised(Conv4()).eval()
    export_encoder("e", module, TRANSFORM, batch_statistics=True)
    assert_encodes_like(module.train())
    assert read("adapters.json")["encoders"]["e"]["batchStatistics"] is True


def test_undeclared_batch_statistics_are_refused() -> None:
    module = nn.Sequential(Conv4(), nn.Unflatten(1, (4, 2, 2)), nn.BatchNorm2d(4, track_running_stats=False))
    with pytest.raises(ExportError, match="pass batch_statistics=True"):
        export_encoder("e", randomised(module), TRANSFORM)


def test_a_float64_model_becomes_float32() -> None:
    module = randomised(Conv4()).double().eval()
    export_encoder("e", module, TRANSFORM)
    assert_encodes_like(module.float())


@pytest.mark.parametrize("pool", [nn.AdaptiveMaxPool2d((5, 3)), nn.AdaptiveAvgPool2d((None, 4))])
def test_adaptive_pooling_works_on_sizes_that_do_not_divide(pool: nn.Module) -> None:
    module = randomised(nn.Sequential(block(3), pool)).eval()
    export_encoder("e", module, TRANSFORM)
    assert_encodes_like(module)


def test_a_bare_squeeze_keeps_the_batch_axis_and_the_graph_states_its_sizes() -> None:
    module = nn.Sequential(block(3), nn.AdaptiveAvgPool2d(1))
    export_encoder("e", Wrap(module, lambda module, x: module(x).squeeze()), TRANSFORM)
    assert run("e-encoder.onnx", images(1))[0].shape == (1, WIDTH)
    [output] = onnx.load("e-encoder.onnx").graph.output
    assert [size.dim_param or size.dim_value for size in output.type.tensor_type.shape.dim] == [
        "batch",
        WIDTH,
    ]


@pytest.mark.skipif(torch.__version__ < "2.6", reason="needs the newer exporter")
def test_an_operator_that_the_tracer_lacks_goes_through_the_newer_exporter() -> None:
    module = Wrap(randomised(Conv4()), lambda module, x: torch.sinh(functional.normalize(module(x)))).eval()
    export_encoder("e", module, TRANSFORM)
    assert onnx.load("e-encoder.onnx").opset_import[0].version > 17
    assert_encodes_like(module)


def test_a_frozen_batch_size_is_refused_and_the_earlier_export_survives() -> None:
    export_encoder("e", Conv4(), TRANSFORM)
    before = {path: path.read_bytes() for path in Path().iterdir()}
    frozen = Wrap(Conv4(), lambda module, x: module(x[: len(x)]))
    with pytest.raises(ExportError, match=r"gives \[2, 16\] where PyTorch gives \[3, 16\]"):
        export_encoder("e", frozen, TRANSFORM)
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_an_unrolled_loop_is_refused_unless_the_task_is_fixed() -> None:
    def attend(layer: nn.Module, support: Tensor, query: Tensor) -> tuple[Tensor, Tensor]:
        for _ in range(len(support)):
            query = layer(query + support.mean(dim=0))
        return support * 2, query

    encoder = export_encoder("e", Conv4(), TRANSFORM)
    head = Wrap(randomised(nn.Linear(WIDTH, WIDTH)), attend)
    with pytest.raises(ExportError, match=r"differs from PyTorch.*pass way= and shot="):
        export_scorer("s", encoder, type="matchingnet", head=head)
    export_scorer("s", encoder, type="matchingnet", head=head, way=5, shot=2)
    assert read("adapters.json")["scorers"]["s"].items() >= {"way": 5, "shot": 2}.items()


@pytest.mark.parametrize("size", [1, 25])
def test_easyfsl_matchingnet_takes_one_step_per_support_image(size: int) -> None:
    model = methods.MatchingNetworks(Conv4(), feature_dimension=WIDTH)
    export_easyfsl("s", model, TRANSFORM)
    support, query = torch.randn(size, WIDTH), torch.randn(6, WIDTH)
    model.contextualized_support_features = model.encode_support_features(support)
    expected = [model.contextualized_support_features, model.encode_query_features(query)]
    torch.testing.assert_close(run("s-head.onnx", support, query), expected, atol=1e-4, rtol=1e-4)


def test_a_model_in_mid_training_is_left_as_it_was() -> None:
    model = randomised(methods.PrototypicalNetworks(Conv4(), use_softmax=True)).double()
    model.backbone.encoder[0].eval()
    model.process_support_set(images(2).double(), torch.arange(2))  # leaves tensors that deepcopy refuses
    state, prototypes = copy.deepcopy(model.state_dict()), model.prototypes
    layers = [(layer, layer.training) for layer in model.modules()]
    generator = torch.get_rng_state()

    export_easyfsl("s", model, TRANSFORM)
    encoder = export_encoder("e", model.backbone, TRANSFORM, batch_statistics=True)
    export_scorer("t", encoder, type="protonet", reference=lambda _, queries: model.backbone(queries)[:, :3])

    torch.testing.assert_close(model.state_dict(), state, atol=0, rtol=0)
    assert [(layer, layer.training) for layer in model.modules()] == layers
    assert model.prototypes is prototypes
    assert model.use_softmax
    assert torch.get_rng_state().equal(generator)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"name": "a:b"}, "cannot use the name"),
        ({"name": "auto"}, "cannot use the name"),
        ({"transform": transforms.Resize((8, 8))}, "add ToTensor"),
        ({"transform": transforms.ToTensor()}, "one size"),
        ({"transform": lambda image: TRANSFORM(image) + torch.rand(1), "preprocess": {}}, "is random"),
        ({"module": block(1)}, r"fails on \[3, 3, 38, 38\]"),
        ({"module": nn.Flatten(2)}, "pool tokens"),
        ({"module": Wrap(nn.Flatten(), lambda module, x: (module(x), x))}, "one tensor, not a tuple"),
        ({"module": Wrap(nn.Flatten(), lambda module, x: module(x).log())}, "NaN"),
    ],
)
def test_a_bad_encoder_gets_a_message_and_writes_nothing(arguments: dict[str, Any], message: str) -> None:
    with pytest.raises(ExportError, match=message):
        export_encoder(**{"name": "e", "module": Conv4(), "transform": TRANSFORM, **arguments})
    assert not list(Path().iterdir())


FEAT = {"type": "feat", "distance": "euclidean", "temperature": 1}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"type": "deepset", "head": SetFunction()}, "pass distance and temperature"),
        ({"type": "protonet", "head": SetFunction()}, "not protonet"),
        ({"type": "relationnet", "head": nn.Identity(), "pool": "sum"}, "needs a feature map"),
        ({**FEAT, "head": nn.Linear(640, 640)}, r"fails on \[2, 3, 16\]"),
        ({**FEAT, "head": nn.Linear(WIDTH, 4)}, r"into \[2, 3, 16\], not into \[2, 3, 4\]"),
        ({"type": "protonet", "reference": lambda *_: torch.zeros(3, 6)}, r"finite tensor \[6, 3\]"),
    ],
)
def test_a_bad_scorer_gets_a_message_and_no_entry(arguments: dict[str, Any], message: str) -> None:
    with pytest.raises(ExportError, match=f'scorer "s".*{message}'):
        export_scorer("s", export_encoder("e", Conv4(), TRANSFORM), **arguments)
    assert "scorers" not in read("adapters.json")


def test_other_easyfsl_methods_are_refused() -> None:
    with pytest.raises(ExportError, match="cannot export a BDCSPN"):
        export_easyfsl("s", methods.BDCSPN(Conv4()), TRANSFORM)
