"""Writes models as the hub publishes them, and the tokens that transformers gives for `pixels.bin`."""

import sys
from pathlib import Path

import numpy as np
import torch
import transformers as hf

folder, published = Path(sys.argv[1]), sys.argv[2]
torch.manual_seed(0)
torch.set_num_threads(1)
pixels = torch.from_numpy(np.fromfile(folder / "pixels.bin", np.float32))
small = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 4, "patch_size": 4}


def answer(name, model, height, width):
    images = pixels[: 2 * 3 * height * width].reshape(2, 3, height, width)
    with torch.no_grad():
        model.float().eval().base_model(images).last_hidden_state.numpy().tofile(folder / f"{name}.bin")


def publish(name, model, dtype, height, width):
    for parameter in model.parameters():
        torch.nn.init.normal_(parameter, std=0.3)
    model.to(dtype).save_pretrained(folder / name)
    answer(name, model, height, width)


vit = hf.ViTConfig(**small, image_size=16, intermediate_size=48, qkv_bias=False)
publish("vit", hf.ViTForImageClassification(vit), torch.float16, 16, 16)
swiglu = hf.Dinov2Config(**small, image_size=28, use_swiglu_ffn=True)
publish("swiglu", hf.Dinov2Model(swiglu), torch.bfloat16, 12, 20)
answer("published", hf.AutoModel.from_pretrained(published), 224, 224)
