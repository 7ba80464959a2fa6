PYTHON ?= python3
BIN := .venv/bin
export UV_SYSTEM_CERTS ?= true
INSTALL := $(BIN)/uv pip install --quiet --python $(BIN)/python --compile-bytecode
INTERFACES := $(wildcard msg srv action msg/* srv/* action/*)

# A sourced ROS installation must not mix with the one in .venv.
unexport AMENT_PREFIX_PATH CMAKE_PREFIX_PATH LD_LIBRARY_PATH PYTHONPATH
unexport _ROS_WHEELS_BOOTSTRAP_COMPLETE

.PHONY: setup demo check test lint bench pins clean

# The lock lets two terminals run this at once.
setup:
	@flock Makefile $(MAKE) --silent .venv/.installed

demo: setup
	$(BIN)/personid demo

check: lint
	$(BIN)/pytest -m "not live and not data"

test: lint
	$(BIN)/pytest

lint: setup
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: setup
	benchmarks/peers/install.sh
	$(BIN)/python -m benchmarks $(ARGS)

# Keeps the present pins where they still fit; ARGS=--upgrade moves them all.
pins: $(BIN)/uv
	$(BIN)/python -c 'from setuptools.config.pyprojecttoml import load_file; \
	    print(*load_file("pyproject.toml")["build-system"]["requires"], sep="\n")' \
	| $(BIN)/uv pip compile --quiet - pyproject.toml --all-extras --universal \
	    --python-version 3.10 --no-annotate --custom-compile-command "make pins" \
	    --output-file requirements.txt $(ARGS)

clean:
	rm -rf .venv build dist *.egg-info

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint requirements.txt uv

.venv/.dependencies: requirements.txt | $(BIN)/uv
	echo "Installing the pinned libraries into .venv"
	$(INSTALL) --requirements requirements.txt
	touch $@

.venv/.installed: CMakeLists.txt package.xml setup.py $(INTERFACES) | .venv/.dependencies
	echo "Building the messages"
	touch $@.started
	$(INSTALL) --no-build-isolation --no-deps --reinstall-package personid --editable .
	$(BIN)/python -c "import personid.msg"
	ln -sf ../../../config ../../../examples ../../../launch .venv/share/personid/
	mv $@.started $@
