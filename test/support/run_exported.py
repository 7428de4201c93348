"""Prints the answers of exported graphs to images of one size: run_exported.py IMAGES_JSON GRAPH..."""

import json
import sys

import numpy as np
import onnx
import onnxruntime as ort
from PIL import Image

images = np.stack([np.asarray(Image.open(path).convert("RGB")) for path in json.loads(sys.argv[1])])
results = []
for path in sys.argv[2:]:
    onnx.checker.check_model(path)
    session = ort.InferenceSession(path)
    labels = json.loads(session.get_modelmeta().custom_metadata_map["labels"])
    probabilities, known = session.run(["probabilities", "known"], {"images": images})
    results.append(
        [
            {
                "label": labels[row.argmax()] if keep else None,
                "probabilities": dict(zip(labels, row.tolist(), strict=True)),
            }
            for row, keep in zip(probabilities, known, strict=True)
        ]
    )
print(json.dumps(results))
