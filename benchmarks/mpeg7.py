"""All five MPEG-7 descriptors of 500×375 photos, on one core.

The baseline is the reference C++ extractors, which were measured at 40 times what Pillow takes to
decode such a photo. They are not run here; the decoding is. A ratio of 8 is thus 5 decodes.
"""

import io
import time

import numpy as np
from PIL import Image

from benchmarks.photos import collection
from benchmarks.result import Result

REFERENCE_DECODES = 40
_PHOTOS, _ROUNDS = 100, 5


def _jpegs() -> list[bytes]:
    jpegs = []
    for path in sorted(collection("wang/images").iterdir())[::5][:_PHOTOS]:
        with Image.open(path) as photo:
            photo.resize((500, 375)).save(buffer := io.BytesIO(), "JPEG")
        jpegs.append(buffer.getvalue())
    return jpegs


def mpeg7() -> Result:
    from retrieval.vision.mpeg7.extraction import describe

    jpegs = _jpegs()
    photos = [np.asarray(Image.open(io.BytesIO(jpeg))) for jpeg in jpegs]
    describe(photos[0])
    decoding, describing = [], []
    for _ in range(_ROUNDS):
        start = time.process_time()
        for jpeg in jpegs:
            Image.open(io.BytesIO(jpeg)).load()
        middle = time.process_time()
        for pixels in photos:
            describe(pixels)
        decoding.append(middle - start)
        describing.append(time.process_time() - middle)
    ours, decode = (1000 * float(np.median(times)) / len(jpegs) for times in (describing, decoding))
    return Result("mpeg7", ours, REFERENCE_DECODES * decode, "ms")


BENCHMARKS = {"mpeg7": mpeg7}
