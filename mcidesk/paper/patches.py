"""The connected parts of a mask, measured so that some can be kept and others dropped."""

import cv2
import numpy as np
from numpy.typing import NDArray

from mcidesk.paper.pictures import Pixels


class Patches:
    def __init__(self, mask: Pixels) -> None:
        self.shape = mask.shape
        count, labels = cv2.connectedComponents(mask)
        # Ink is sparse: working on its pixels alone is several times faster than OpenCV's figures.
        self._at = np.flatnonzero(mask > 0)
        self._labels = labels.take(self._at).astype(np.intp) - 1
        self.count = count - 1
        rows, columns = np.divmod(self._at.astype(np.int32), mask.shape[1])
        near, far = (
            np.column_stack([self._most(sign * columns), self._most(sign * rows)])
            for sign in (-1, 1)
        )
        self.near, self.far = -near, far + 1
        self.length = (self.far - self.near).max(axis=1)
        self.area = np.bincount(self._labels, minlength=self.count)
        self.at_rim = np.minimum(self.near, mask.shape[::-1] - self.far) <= 1
        """Whether each reaches the left or right edge, and the top or bottom."""

    def peak(self, image: NDArray) -> NDArray:
        """The image's highest value in each patch."""
        return self._most(image.take(self._at))

    def area_in(self, mask: Pixels) -> NDArray:
        return np.bincount(self._labels[mask.ravel()[self._at] > 0], minlength=self.count)

    def mask(self, chosen: NDArray[np.bool_]) -> Pixels:
        mask = np.zeros(self.shape, np.uint8)
        mask.ravel()[self._at.compress(chosen.take(self._labels))] = 255
        return mask

    def _most(self, values: NDArray) -> NDArray:
        most = np.full(self.count, values.min(initial=0))
        np.maximum.at(most, self._labels, values)
        return most
