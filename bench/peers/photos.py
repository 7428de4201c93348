"""Photos to a tensor with Pillow and torchvision, or to embeddings with transformers."""

from pathlib import Path

import torch
from harness import peer_parser, report, timed
from PIL import Image, ImageOps
from torchvision import transforms

MEAN, STD = [0.485, 0.456, 0.406], [0.229, 0.224, 0.225]
BATCH = 8


def upright(path: Path) -> Image.Image:
    """Without the copies that `exif_transpose` and `convert` make of an image that needs neither."""
    image = Image.open(path)
    ImageOps.exif_transpose(image, in_place=True)
    return image if image.mode == "RGB" else image.convert("RGB")


def tensor(path: Path, repeat: int) -> tuple[float, torch.Tensor]:
    transform = transforms.Compose(
        [
            transforms.Resize(256, transforms.InterpolationMode.BICUBIC),
            transforms.CenterCrop(224),
            transforms.ToTensor(),
            transforms.Normalize(MEAN, STD),
        ]
    )
    result = transform(upright(path))

    def work() -> None:
        for _ in range(repeat):
            transform(upright(path))

    return timed(work)[0], result


def embed(folder: Path, weights: Path) -> tuple[float, torch.Tensor]:
    from transformers import BitImageProcessor, Dinov2Model

    # The processor of facebook/dinov2-small.
    processor = BitImageProcessor(size={"shortest_edge": 256}, image_mean=MEAN, image_std=STD)

    @torch.inference_mode()
    def work() -> torch.Tensor:
        model = Dinov2Model.from_pretrained(weights)
        paths = sorted(folder.glob("*/*.jpg"))
        batches = ([upright(path) for path in paths[at : at + BATCH]] for at in range(0, len(paths), BATCH))
        return torch.cat([model(**processor(batch, return_tensors="pt")).pooler_output for batch in batches])

    return timed(work)


if __name__ == "__main__":
    parser = peer_parser(__doc__)
    parser.add_argument("task", choices=["tensor", "embed"])
    parser.add_argument("input", type=Path)
    parser.add_argument("output", type=Path, help="gets the result, as bare float32 values")
    parser.add_argument("--repeat", type=int, default=0)
    parser.add_argument("--model", type=Path)
    args = parser.parse_args()
    torch.set_num_threads(args.threads if args.task == "embed" else 1)
    seconds, result = (
        embed(args.input, args.model) if args.task == "embed" else tensor(args.input, args.repeat)
    )
    result.numpy().tofile(args.output)
    report(seconds, 1.0)
