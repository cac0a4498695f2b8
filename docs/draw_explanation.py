"""Redraw docs/explanation.png, the README's explanation as a notebook shows it. Needs `chromium` on the PATH."""

import os
import subprocess
import tempfile
from pathlib import Path

import pandas as pd
from PIL import Image, ImageOps

import softlink

TARGET = Path(__file__).with_name("explanation.png")
PAGE = '<!doctype html><meta charset="utf-8"><body style="font:14px/1.4 sans-serif;background:white">'
FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update "
    "--disable-sync --hide-scrollbars --window-size=800,1000 --force-device-scale-factor=1.5"
).split()
MARGIN = 20

orders = pd.DataFrame({"name": ["Harbor Tyres & Wheels Ltd", "Oakmill Bakery", "Café Müller", "Zinc Quay"]})
firms = pd.DataFrame({"name": ["CAFE MULLER", "Harbour Tyre and Wheel", "Oak Mill Bakery", "Harbour Books"]})
why = softlink.Linker(on="name").fit(orders, firms).explain((0, 1))

with tempfile.TemporaryDirectory() as folder:
    page, shot = Path(folder, "page.html"), Path(folder, "shot.png")
    page.write_text(PAGE + why._repr_html_(), "utf-8")
    as_root = ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []  # It will not start otherwise.
    command = ["chromium", *FLAGS, *as_root, f"--user-data-dir={folder}", f"--screenshot={shot}", page.as_uri()]
    subprocess.run(command, check=True, capture_output=True)
    picture = Image.open(shot).convert("RGB")
ImageOps.expand(picture.crop(ImageOps.invert(picture).getbbox()), MARGIN, "white").save(TARGET, optimize=True)
