"""Augmentation of images: copies that are turned, stretched, moved and bent a little."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage, sparse

from hwnet.base.quantiser import Quantiser
from hwnet.kinds.classifier.training.rows import Rows
from hwnet.kinds.classifier.training.voting.copies import draw_origins
from hwnet.kinds.classifier.training.voting.pool import Copies

# Standard deviations at full strength. Lengths are shares of the image's side.
_TURN = 0.1
_STRETCH = 0.05
_SHIFT = 0.025
_BEND = 0.02
_BEND_LENGTH = 0.15
_BLENDED_SIDE = 8
_COPIES_OF_A_WARP = 128


@dataclass(frozen=True)
class Warping:
    """The features are pixels: row by row, with a pixel's channels side by side."""

    height: int
    width: int
    quantiser: Quantiser
    strength: float

    def __call__(self, rows: Rows, count: int, random: np.random.Generator) -> Copies:
        offsets, scales = np.array([self.quantiser.offsets, self.quantiser.scales], np.float32)
        for block in draw_origins(rows, count, random):
            for origins in np.array_split(block, -(-len(block) // _COPIES_OF_A_WARP)):
                pixels = (rows.positions[origins] / scales + offsets).T
                warped = self._warp(random) @ pixels.reshape(self.height * self.width, -1)
                positions = (warped.reshape(pixels.shape).T - offsets) * scales
                yield positions, rows.labels[origins], np.ones(len(origins), np.float32)

    def _warp(self, random: np.random.Generator) -> sparse.csr_array:
        """The matrix that interpolates a copy's pixels from the image's."""
        sides = np.array([self.height, self.width])[:, None]
        grid = np.indices((self.height, self.width)).reshape(2, -1) - (sides - 1) / 2
        linear = random.normal(0, _STRETCH, (2, 2)) + random.normal(0, _TURN) * np.array(
            [[0, -1], [1, 0]]
        )
        noise = random.normal(size=(2, self.height, self.width))
        bend = ndimage.gaussian_filter(noise, (0, *_BEND_LENGTH * sides[:, 0])).reshape(2, -1)
        moves = linear @ grid + sides * (
            random.normal(0, _SHIFT, (2, 1)) + _BEND * bend / bend.std()
        )
        y, x = (grid + self.strength * moves + (sides - 1) / 2).clip(0, sides - 1)
        ys, xs = np.floor(y)[:, None] + [0, 0, 1, 1], np.floor(x)[:, None] + [0, 1, 0, 1]
        shares = (1 - abs(ys - y[:, None])) * (1 - abs(xs - x[:, None]))
        # Blending makes faint pixels that no real image has, so large images take the nearest.
        sharpness = max(1, sides.min() / _BLENDED_SIDE) ** 3
        shares = ((shares / shares.max(axis=1, keepdims=True)) ** sharpness).round(3)
        shares /= shares.sum(axis=1, keepdims=True)
        sources = ys.clip(0, self.height - 1) * self.width + xs.clip(0, self.width - 1)
        entries = shares.ravel().astype(np.float32), sources.ravel().astype(np.int32)
        return sparse.csr_array((*entries, np.arange(0, shares.size + 1, 4)), (len(y), len(y)))
