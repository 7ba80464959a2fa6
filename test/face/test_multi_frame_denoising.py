from itertools import permutations

import cv2
import numpy as np
from players import Robot

from personid_ros import topics
from personid_ros.face.geometry import CROP_SIZE
from personid_ros.face.multi_frame_denoising import averaged


def grainy(crop, rng, shift=(0, 0)):
    move = np.array([[1, 0, shift[0]], [0, 1, shift[1]]], np.float32)
    moved = cv2.warpAffine(crop, move, (CROP_SIZE, CROP_SIZE), borderMode=cv2.BORDER_REPLICATE)
    return (moved + rng.normal(0, 6, crop.shape)).clip(0, 255).astype(np.uint8)


def texture(seed):
    coarse = np.random.default_rng(seed).integers(40, 210, (14, 14, 3), np.uint8)
    return cv2.resize(coarse, (CROP_SIZE, CROP_SIZE), interpolation=cv2.INTER_CUBIC)


def test_frames_that_have_slipped_are_laid_over_each_other_and_lose_their_grain():
    truth, rng = texture(0), np.random.default_rng(0)
    latest, *earlier = (grainy(truth, rng, shift) for shift in ((0, 0), (3, 0), (-2, 2), (1, -3)))

    def error(crop):
        return (crop.astype(float) - truth)[8:-8, 8:-8].std()

    assert error(averaged(latest, earlier)) < 0.65 * error(latest)


def test_other_pictures_and_blank_ones_are_left_out():
    latest = texture(0)
    assert np.array_equal(averaged(latest, [texture(1), np.zeros_like(latest)]), latest)


def test_averaging_does_not_carry_a_name_over_a_far_swap(shared, neural):
    for before, after in permutations((0, 1, 5), 2):
        robot = Robot(shared)
        figures = [robot.figure(before, end=1.5, size=50), robot.figure(after, 1.5, size=50)]
        robot.play(robot.visit(3, figures, light=0.4, blur=1.0, grain=4.0).messages())
        assert f"p{before}" not in robot.users(2.0)
        assert robot.on(topics.USER)[-1].presence.visible
