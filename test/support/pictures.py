"""JPEGs for tests, and finding the simulated room's markers in them."""

import cv2
import numpy as np

from fomo_ros.camera.jpeg import decode, encode
from fomo_ros.sim.scene.room import MARKERS


def noise(width=64, height=48, seed=0):
    """A JPEG whose data is full of stuffed bytes."""
    return encode(np.random.default_rng(seed).integers(0, 256, (height, width, 3), np.uint8), 80)


def with_thumbnail(jpeg):
    segment = b"Exif\0\0" + noise(16, 16)
    return jpeg[:2] + b"\xff\xe1" + (len(segment) + 2).to_bytes(2, "big") + segment + jpeg[2:]


def marker_pixel(jpeg, name):
    """The (u, v) of the middle of a marker of sim/scene.py, or None if it is not in the picture."""
    near = np.abs(decode(bytes(jpeg)).astype(int) - MARKERS[name].colour).max(axis=2) < 70
    moments = cv2.moments(near.astype(np.uint8))
    if moments["m00"] < 12:
        return None
    return moments["m10"] / moments["m00"], moments["m01"] / moments["m00"]
