"""``gaiji check`` from files to database, beside the model card's two backbones on the same cores.

python -m tests.benchmarks.speed [GLYPHS ...]
"""

import os
import random
import statistics
import sys
import tempfile
import time
from contextlib import chdir

from crosscheck.dictionary.locate import find_dictionary
from crosscheck.ids.unicode import unified_ideographs
from tests.benchmarks.measure import glyph_folder, run


def backbones(glyphs):
    """Glyphs a second through two of the card's backbones in float32, at the better of two batch sizes."""
    import torch

    from models.networks.pplcnet import PPLCNetV4

    torch.set_num_threads(len(os.sched_getaffinity(0)))
    pair = [PPLCNetV4(128).eval().to(memory_format=torch.channels_last) for _ in range(2)]
    rates = []
    with torch.inference_mode():
        for batch in (1, min(8, glyphs)):
            times = []
            for _ in range(1 + glyphs // batch):
                start = time.monotonic()
                for backbone in pair:
                    backbone(torch.rand(batch, 1, 128, 128))
                times.append(time.monotonic() - start)
            rates.append(batch / statistics.median(times[1:]))
    return max(rates)


def cross_check(pairs):
    """Milliseconds for one check, with nothing remembered beforehand. Half of the pairs match."""
    chars = random.Random(0).sample(unified_ideographs(), 2 * (pairs // 2))
    sequences = list(map(find_dictionary().sequence, chars))
    sequences[1::2] = [
        ids[:-1] + other[-1] for ids, other in zip(sequences[1::2], sequences[::2], strict=True)
    ]
    dictionary, start = find_dictionary(), time.monotonic()
    for ids, char in zip(sequences, chars, strict=True):
        dictionary.describes(ids, char)
    return (time.monotonic() - start) / len(chars) * 1000


def main(sizes):
    print(f"one cross-check: {cross_check(min(2000, sizes[0])):.2f} ms")
    rates = []
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        for size in sizes:
            seconds, megabytes = run("check", glyph_folder(str(size), size), "--db", f"{size}.db")
            rates.append(size / seconds)
            print(
                f"check, {size:,} glyphs: {seconds:.1f} s, {rates[-1]:.0f} a second, {megabytes:.0f} MB",
                flush=True,
            )
        for arguments in (["--help"], ["predict", f"{sizes[0]}/0.png"]):
            times = [run(*arguments)[0] for _ in range(3 if sizes[0] > 100 else 1)]
            print(f"{arguments[0]}: {statistics.median(times):.2f} s")
    baseline = backbones(min(48, sizes[0]))
    print(
        f"the card's two backbones: {baseline:.1f} a second; check is {rates[0] / baseline:.1f} times as fast"
    )


if __name__ == "__main__":
    main(list(map(int, sys.argv[1:])) or [3000])
