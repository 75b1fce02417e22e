# Each target installs what it needs: Debian packages, and Python packages under build/.
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
VENV := build/venv
PYTEST := $(VENV)/bin/python -m pytest
NEED := scripts/need-packages

BUILD_PACKAGES := g++ cmake ninja-build libfmt-dev nlohmann-json3-dev libexpat1
TEST_PACKAGES := git python3-dev python3-venv libgtest-dev libgmock-dev librapidcheck-dev libexpat1-dev zlib1g-dev

FILES = $(wildcard $(shell git ls-files --cached --others --exclude-standard $(1)))
CXX_FILES = $(call FILES,'*.cpp' '*.hpp' '*.c' '*.h' '*.cu')

.PHONY: run release dev test test-asan test-install test-frameworks test-slurm lint format clean

run: release  ## show the status and a pick
	@gpudibs=build/release/bin/gpudibs; \
	if ! $$gpudibs pick >/dev/null; then echo "So this is the built-in example machine:"; demo=--demo; fi; \
	echo; echo "\$$ gpudibs status $$demo"; $$gpudibs status $$demo && \
	echo && echo "\$$ gpudibs pick --explain $$demo" && $$gpudibs pick --explain $$demo

release:
	@$(NEED) $(BUILD_PACKAGES)
	cmake --preset release >/dev/null
	cmake --build --preset release -j $(JOBS)

$(VENV)/%.installed: requirements-%.txt
	@$(NEED) $(BUILD_PACKAGES) $(TEST_PACKAGES)
	test -x $(VENV)/bin/pip || python3 -m venv $(VENV)
	$(VENV)/bin/pip install --quiet -r $<
	touch $@

dev: $(VENV)/dev.installed
	cmake --preset dev >/dev/null
	cmake --build --preset dev -j $(JOBS)

test: dev  ## the C++, command and Python tests, on the simulated driver
	ctest --preset dev -j $(JOBS)
	$(PYTEST) -q -n $(JOBS)

test-asan: $(VENV)/dev.installed  ## the C++ tests under ASan and UBSan
	cmake --preset asan >/dev/null
	cmake --build --preset asan -j $(JOBS) --target unit_tests
	ctest --preset asan -j $(JOBS)

test-install: dev  ## wheel, sdist, git+file:// and cmake --install
	$(PYTEST) -q --timeout 1800 tests/install

build/frameworks/fetched: requirements-frameworks.txt scripts/fetch-frameworks
	scripts/fetch-frameworks $(@D)
	touch $@

test-frameworks: dev build/frameworks/fetched  ## real frameworks, real nvcc and real CUDA libraries
	build/frameworks/venv/bin/python -m pytest -q -n $(JOBS) --timeout 900 tests/frameworks

test-slurm: dev  ## sweeps on a real one-node Slurm; it needs root
	@$(NEED) slurmctld slurmd slurm-client munge iproute2
	@if unshare --net --pid --fork true; then scripts/with-slurm $(PYTEST) -q tests/slurm; \
	else echo "Skipped: the test cluster needs root, and namespaces."; fi

lint: dev $(VENV)/lint.installed
	@$(VENV)/bin/clang-format --dry-run --Werror $(CXX_FILES)
	$(VENV)/bin/ruff check
	$(VENV)/bin/ruff format --check
	$(VENV)/bin/mypy
	@printf '%s\n' $(call FILES,'*.cpp' '*.c') | xargs -P $(JOBS) -n 4 $(VENV)/bin/clang-tidy --quiet -p build/dev

format: $(VENV)/lint.installed
	@$(VENV)/bin/clang-format -i $(CXX_FILES)
	$(VENV)/bin/ruff check --fix-only --quiet
	$(VENV)/bin/ruff format --quiet

clean:
	rm -rf build
