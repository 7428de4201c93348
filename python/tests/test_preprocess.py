import pytest
from torchvision import transforms as T
from torchvision.transforms import v2

from fewfold_export import ExportError
from fewfold_export.preprocess import describe


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        (
            [T.Resize(92), T.CenterCrop(84), T.ToTensor(), T.Normalize([0.485], [0.229])],
            {"resize": 92, "filter": "bilinear", "crop": 84, "mean": [0.485], "std": [0.229]},
        ),
        (
            [
                T.Grayscale(),
                T.CenterCrop((224, 200)),
                T.Resize((28, 32), T.InterpolationMode.LANCZOS),
                T.ToTensor(),
            ],
            {"color": "gray", "preCrop": [224, 200], "resize": [28, 32], "filter": "lanczos"},
        ),
        ([v2.Resize(32), v2.CenterCrop(32), T.ToTensor()], {"resize": 32, "filter": "bilinear", "crop": 32}),
    ],
)
def test_a_transform_is_restated_step_by_step(steps: list[object], expected: dict[str, object]) -> None:
    assert describe(T.Compose(steps)) == expected


@pytest.mark.parametrize(
    "steps",
    [
        [T.Resize(92), T.RandomCrop(84)],
        [T.Resize(92), T.Resize(84)],
        [T.ToTensor(), T.Resize(84)],  # resizing floats does not round as Pillow does
        [T.CenterCrop(224), T.Resize(84, max_size=90)],
    ],
)
def test_a_transform_that_fewfold_would_not_equal_is_refused(steps: list[object]) -> None:
    with pytest.raises(ExportError, match=r"step 2 .* pass preprocess="):
        describe(T.Compose(steps))
