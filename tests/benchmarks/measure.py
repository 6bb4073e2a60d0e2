"""What the benchmarks share."""

import os
import random
import subprocess
import time
from pathlib import Path

from crosscheck.unicode import unified_ideographs
from models.render import SYSTEM_FOLDERS
from models.training import fonts
from models.training.bank import drawings
from tests.support import GAIJI


def run(*arguments):
    """The seconds and the peak megabytes of one ``gaiji`` command."""
    start = time.monotonic()
    process = subprocess.Popen(
        [*GAIJI, *map(str, arguments)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    assert process.returncode == 0, arguments
    return time.monotonic() - start, usage.ru_maxrss / 1024


def glyph_images(count):
    """Distinct characters in an 80 px Ming, spread over all the blocks that the fonts have."""
    chars = list(unified_ideographs())
    random.Random(0).shuffle(chars)
    faces = [face for face in fonts.TRAINING if face.name in ("TW-Sung", "Hanazono Mincho")]
    for face in faces:
        files = face.files(SYSTEM_FOLDERS)
        assert files, f"install {face.package}"
        for char, image in drawings(face, files, chars[:count]):
            count -= 1
            yield char, image
            if not count:
                return


def glyph_folder(path, count):
    Path(path).mkdir()
    for number, (_, image) in enumerate(glyph_images(count)):
        image.save(f"{path}/{number}.png", compress_level=1)
    return path
