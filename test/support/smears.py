"""Writes a zip's Pascal VOC boxes again as COCO, YOLO and a table, with digests of Pillow's crops."""

import hashlib
import json
import sys
from io import BytesIO
from pathlib import Path
from xml.etree import ElementTree
from zipfile import ZipFile

from PIL import Image

NAMES = ["WBC", "RBC", "Platelets"]
CORNERS = ("xmin", "ymin", "xmax", "ymax")
for folder in ("coco/images", "yolo/images", "yolo/labels", "table/images"):
    Path(folder).mkdir(parents=True)

archive = ZipFile(sys.argv[1])
images, annotations, rows, crops = [], [], ["filename,class,xmin,ymin,xmax,ymax"], {}
for number, entry in enumerate(name for name in archive.namelist() if name.endswith(".xml")):
    name = f"{Path(entry).stem}.jpg"
    content = archive.read(f"JPEGImages/{name}")
    image = Image.open(BytesIO(content)).convert("RGB")
    images.append({"id": number, "file_name": name, "width": image.width, "height": image.height})
    lines = []
    for each in ElementTree.fromstring(archive.read(entry)).iter("object"):
        left, top, right, bottom = (int(each.findtext(f"bndbox/{key}", "")) for key in CORNERS)
        if left == right:
            continue
        left, top, label = left - 1, top - 1, NAMES.index(each.findtext("name", ""))
        width, height, box = right - left, bottom - top, f"{left},{top},{right},{bottom}"
        annotations.append({"image_id": number, "category_id": 7 * label, "bbox": [left, top, width, height]})
        centred = (left + width / 2, top + height / 2, width, height)
        shares = (f"{value / side:.6f}" for value, side in zip(centred, image.size * 2, strict=True))
        lines.append(f"{label} {' '.join(shares)}")
        rows.append(f"{name},{NAMES[label]},{box}")
        crops[f"{name}#{box}"] = hashlib.sha256(image.crop((left, top, right, bottom)).tobytes()).hexdigest()
    Path(f"yolo/labels/{Path(name).stem}.txt").write_text("\n".join(lines))
    for form in ("coco", "yolo", "table"):
        Path(f"{form}/images/{name}").write_bytes(content)

categories = [{"id": 7 * label, "name": name} for label, name in enumerate(NAMES)]
coco = {"images": images, "annotations": annotations, "categories": categories}
Path("coco/instances.json").write_text(json.dumps(coco))
Path("yolo/data.yaml").write_text(f"names: {NAMES}")
Path("table/boxes.csv").write_text("\n".join(rows))
Path("crops.json").write_text(json.dumps(crops))
over_the_edge = image.crop((-5, 470, 20, 490))
Path("edge.sha256").write_text(f"{name}#-5,470,20,490 {hashlib.sha256(over_the_edge.tobytes()).hexdigest()}")
