"""Save each PAGE.html as PAGE-laptop.png and PAGE-phone.png, to look at. The pages are the arguments."""

import sys
from pathlib import Path

from browser import LAPTOP, PHONE, chromium, load, resize

for page in map(Path, sys.argv[1:]):
    for name, width in {"laptop": LAPTOP, "phone": PHONE}.items():
        load(page, width)
        resize(width, chromium().execute_script("return document.body.scrollHeight"))
        chromium().save_screenshot(str(page.with_name(f"{page.stem}-{name}.png")))
    for entry in chromium().get_log("browser"):
        print(page, entry["message"])
