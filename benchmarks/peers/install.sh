#!/bin/sh
# Installs the peers beside the project's environment. One that cannot be had is left out.
cd "$(dirname "$0")/../../.venv" || exit 1
bin/uv pip install --quiet --python bin/python pyroomacoustics==0.10.1 # simulates rooms
if [ ! -d peers/opencv ]; then
    bin/uv venv --quiet --python bin/python peers/opencv &&
        bin/uv pip install --quiet --python peers/opencv opencv-python-headless==5.1.0.95
fi
if [ ! -d peers/dlib ] && command -v micromamba > /dev/null; then
    micromamba create --quiet --yes --prefix "$PWD/peers/dlib" --channel conda-forge \
        python=3.11 face_recognition 'dlib=*=cpu*' 'setuptools<81'
fi
exit 0
