"""From a key press to the next glyph or grid page on the screen, in Chromium, with a large database.

python -m tests.benchmarks.review [GLYPHS]

The demo's glyphs and their real results are stored over and over, each as a glyph of its own in a long
text. Every four are look-alikes around one of the Unicode model's characters, and two of those are decided.
"""

import hashlib
import random
import statistics
import sys
import tempfile
import time
from contextlib import chdir
from dataclasses import replace

import numpy as np
import psutil

from crosscheck.verdicts.reading import Vector
from db.database import Database
from db.engine import chunks
from db.glyphs import results
from db.glyphs.decisions import decide
from db.queries.queue import Filter
from db.rules.records import HERE, Decision, Occurrence, Picture
from db.sources import editions
from db.sources.texts import store_text
from models.folder import read_weights
from models.images.files import open_image
from tests.browser import Editor, chromium, serving
from tests.support import DEMO, exact, shelved
from workbench.checking.checker import Checker
from workbench.checking.cleaning import Cleaning
from workbench.review.session import ReviewSession

# The clock runs in the page, from the key's event to the frame after the next glyph is decoded.
TIMER = """() => {
    const shown = () => document.querySelector("figure[data-glyph]");
    const before = shown().dataset.glyph;
    window.timed = new Promise((resolve, reject) => {
        setTimeout(reject, 30000, "the key did nothing");
        const watcher = new MutationObserver(async () => {
            if (!shown() || shown().dataset.glyph === before) return;
            watcher.disconnect();
            await shown().querySelector("img").decode();
            requestAnimationFrame(() => resolve(performance.now() - pressedAt));
        });
        watcher.observe(document.body, { childList: true, subtree: true });
    });
}"""
# It must listen ahead of keys.js, which keeps each key to itself.
LISTENER = "addEventListener('keydown', event => (window.pressedAt = event.timeStamp), true)"


def samples(checker):
    """All equally sure, so that the queue goes through the different glyphs and not one's copies."""
    contents = [path.read_bytes() for path in sorted(DEMO.glob("images/*"))]
    for content, found in zip(
        contents, map(checker.judge, checker.pair.read(contents)), strict=True
    ):
        if suggestions := tuple(replace(s, probability=0.98) for s in found.result.suggestions):
            yield content, replace(found, result=replace(found.result, suggestions=suggestions))


def build(database, checker, count):
    made, weights = list(samples(checker)), checker.models.vector_weights()
    prototypes = read_weights(checker.models.weights.unicode, "unicode", "np")[0]["prototypes"]
    noise, source = np.random.default_rng(0), shelved(database, "book")
    common = [chr(code) for code in range(0x4E00, 0x6E00)]
    text = "".join(random.Random(0).choices(common, k=4 * count))

    def picture(n):
        use = Occurrence("place", context=text[n : n + 30] + HERE + text[n + 30 : n + 60])
        sha256 = hashlib.sha256(b"%d" % n).hexdigest()
        return Picture(f"{n}.png", sha256, made[n // 4 % len(made)][0], (use,))

    def checked(n):
        values = prototypes[n // 4 % len(prototypes)] * 0.6 + noise.normal(
            0, 10, prototypes.shape[1]
        )
        vector = Vector(weights, values.clip(-127, 127).astype(np.int8).tobytes())
        found = made[n // 4 % len(made)][1]
        return replace(found, reading=replace(found.reading, vector=vector))

    results.register_models(database, "test", None)
    for chunk in chunks(range(count), 2000):
        ids = sorted(editions.store_pictures(database, source, list(map(picture, chunk))))
        results.store_results(database, dict(zip(ids, map(checked, chunk), strict=True)), "test")
        decided = [Decision(g, exact(common[g // 4 % len(common)]), "ken") for g in ids[::2]]
        decide(database, decided, dict.fromkeys(ids, 0))
    store_text(database, source, text)


def crops(database, checker, count):
    (session := ReviewSession(database, checker, "ken")).focus(Filter())
    walls, used = [], time.process_time()
    for _ in range(count):
        width, height = open_image(session.card.content).size
        start = time.perf_counter()
        session.clean(Cleaning((1, 1, width - 1, height - 1)))
        walls.append(1000 * (time.perf_counter() - start))
        session.forward()
    used = 1000 * (time.process_time() - used) / count
    print(f"A new reading after a crop, {count} times: {summary(walls)}; processor {used:.0f} ms")


def summary(times):
    median, slow = statistics.median(times), statistics.quantiles(times, n=10)[-1]
    return f"median {median:.0f} ms, 90th percentile {slow:.0f} ms"


def measure(editor, server, title, key, presses):
    """The server's processor time includes what it does after the glyph is shown."""
    times, process = [], psutil.Process(server.pid)
    editor.look()
    used = sum(process.cpu_times()[:2])
    for _ in range(presses):
        editor.page.evaluate(TIMER)
        editor.page.keyboard.press(key)
        times.append(editor.page.evaluate("window.timed"))
        editor.look()
    used = 1000 * (sum(process.cpu_times()[:2]) - used) / presses
    print(f"{title}, {presses} presses: {summary(times)}; the server's processor {used:.0f} ms")


def main(count):
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        with Database("gaiji.db", create=True) as database:
            build(database, checker := Checker(), count)
            crops(database, checker, min(20, max(2, count // 200)))
        with serving() as server, chromium() as browser:
            editor = Editor(browser, server.url)
            editor.page.add_init_script(LISTENER)
            editor.page.reload()
            measure(editor, server, f"Next of {count:,} glyphs", "1", min(60, max(2, count // 200)))
            editor.view("Grid")
            measure(
                editor, server, "Grid page approved and turned", "a", min(20, max(2, count // 200))
            )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 100_000)
