"""Draws glyphs.zip: a class per glyph, an image per font, each as if scrawled in a hurry."""

import argparse
import io
import random
import unicodedata
import zipfile
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont, ImageOps

HERE = Path(__file__).parent
SIZE = 28
CANVAS = 4 * SIZE  # drawn large and shrunk, for smooth edges

# Each word is a family of glyphs that resemble each other. A family stays in one split, so that no
# class is met in training under another name. True twins (Latin O, Cyrillic O, zero) appear once.
FAMILIES = {
    "train": "OQØDÐð©@ AДÆæŒ EFf£ГLTt+±7r HNИMПЛnhm ШЩЦЏUµ bБЪЫ6ЉЊЂPÞ !ijJ()[]{}/ =÷~# ФЮ¶ ™",
    "val": "CG€¢e B8ß3Э& %¼½ ?¿ <>«»",
    "test": "S5$§ XЖKk dqg9a RЯ VYy¥WЧ4 Z2",
}


def class_name(glyph: str) -> str:
    """`capital-s`, `cyrillic-zhe`: safe on file systems that ignore letter case."""
    name = unicodedata.name(glyph).lower().replace("cyrillic capital", "cyrillic")
    filler = {"latin", "letter", "sign", "vulgar", "pointing", "quotation"}
    return "-".join(word for word in name.replace("-", " ").split() if word not in filler)


def outline(glyph: str, package: Path) -> Image.Image | None:
    """The glyph in white on black, cropped to its ink; None where the font lacks it."""
    subset = "cyrillic" if unicodedata.name(glyph).startswith("CYRILLIC") else "latin"
    font = ImageFont.truetype(package / "files" / f"{package.name}-{subset}-400-normal.woff", CANVAS)

    def ink(text: str) -> Image.Image:
        image = Image.new("L", (3 * CANVAS, 3 * CANVAS))
        ImageDraw.Draw(image).text((CANVAS, CANVAS), text, fill=255, font=font)
        return image.crop(image.getbbox())

    image = ink(glyph)
    placeholder = ink("\U0010ffff")
    return None if image == placeholder else image


def scrawl(shape: Image.Image, rng: random.Random) -> Image.Image:
    """Stretches, tilts and shifts a shape, and crosses it with a stray stroke."""
    shape = shape.resize((round(shape.width * rng.uniform(0.75, 1.33)), shape.height))
    shape = shape.rotate(rng.uniform(-35, 35), Image.Resampling.BICUBIC, expand=True)
    side = round(CANVAS * rng.uniform(0.6, 0.9))
    shape = ImageOps.contain(shape.crop(shape.getbbox()), (side, side))
    image = Image.new("L", (CANVAS, CANVAS))
    ends = [rng.uniform(0, CANVAS) for _ in range(4)]
    ImageDraw.Draw(image).line(ends, fill=rng.randint(100, 220), width=rng.randint(2, 4))
    left, top = (round((CANVAS - length) * rng.uniform(0.2, 0.8)) for length in shape.size)
    image.paste(255, (left, top), shape)
    image = ImageOps.invert(image.reduce(CANVAS // SIZE))
    return image.point(lambda grey: round(grey / 17) * 17)  # 16 greys compress well


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("fonts", type=Path, help="the folder in which npm installed fonts.txt")
    modules = parser.parse_args().fonts / "node_modules"
    packages = [modules / pin.rpartition("@")[0] for pin in (HERE / "fonts.txt").read_text().split()]
    with zipfile.ZipFile(HERE.parent / "glyphs.zip", "w") as archive:
        for split, families in FAMILIES.items():
            for glyph in families.replace(" ", ""):
                for package in packages:
                    if (shape := outline(glyph, package)) is None:
                        continue
                    name = f"{split}/{class_name(glyph)}/{package.name}.png"
                    png = io.BytesIO()
                    scrawl(shape, random.Random(name)).save(png, "PNG", optimize=True)
                    archive.writestr(zipfile.ZipInfo(name), png.getvalue())  # undated: same bytes each time


if __name__ == "__main__":
    main()
