"""A stock script for a bag: OpenCV on every frame, with the model files as they are.

    python bag.py BAG JOB.npz YUNET SFACE

It leaves the audio alone, which flatters it.
"""

import sys
from pathlib import Path

import cv2
import numpy as np
from faces import OpenCv, namer
from rosbags.highlevel import AnyReader

if __name__ == "__main__":
    bag, job, *models = sys.argv[1:]
    with np.load(job) as arrays:
        name_faces = namer(OpenCv(*models), arrays["photos"], arrays["owners"])
    with AnyReader([Path(bag)]) as reader:
        images = [one for one in reader.connections if one.msgtype.endswith("CompressedImage")]
        for connection, _, raw in reader.messages(images):
            data = reader.deserialize(raw, connection.msgtype).data
            print(name_faces(cv2.imdecode(data, cv2.IMREAD_COLOR)))
