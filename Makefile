# Each target installs what it needs: Debian packages, and Python packages under build/.
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
# Tests spend much of their time waiting for other processes, so they get more workers than there are cores.
WORKERS ?= $(shell echo $$(($(JOBS) + 4)))
# The build that the tests run against: `dev` rebuilds quickly, and `optimised` is compiled as a wheel is.
PRESET ?= dev
export GPUDIBS_BUILD = $(CURDIR)/build/$(PRESET)
VENV := build/venv
PYTEST := $(VENV)/bin/python -m pytest -q
NEED := scripts/need-packages

BUILD_PACKAGES := g++ cmake ninja-build libfmt-dev nlohmann-json3-dev libexpat1
TEST_PACKAGES := git python3-dev python3-venv zsh libgtest-dev libgmock-dev librapidcheck-dev libexpat1-dev zlib1g-dev \
	libze-dev libze1 pkg-config

FILES = $(wildcard $(shell git ls-files --cached --others --exclude-standard $(1)))
CXX_FILES = $(call FILES,'*.cpp' '*.hpp' '*.c' '*.h' '*.cu')

TIDY := $(VENV)/bin/clang-tidy --quiet
PYTHON_INCLUDE = $(shell $(VENV)/bin/python -c 'import sysconfig; print(sysconfig.get_path("include"))')

# $(call BUILD,preset[,targets[,options]])
BUILD = cmake --preset $(1) $(3) --no-warn-unused-cli >/dev/null && cmake --build build/$(1) -j $(JOBS) $(if $(2),--target $(2))
CTEST = ctest --test-dir build/$(1) --output-on-failure -j $(JOBS)

.PHONY: soak run release dev unit test test-ssh coverage hooks test-asan test-tsan test-install test-frameworks \
	test-slurm test-arm test-gpu macos wheels test-wheels lint-windows lint-workflow test-released test-crashes \
	test-environments test-library test-searches test-extensions test-alone soak-driver fuzz bench picture generated lint format clean

run: release  ## show the status and a pick
	@gpudibs=build/release/bin/gpudibs; \
	if ! $$gpudibs pick >/dev/null; then echo "So this is the built-in example machine:"; demo=--demo; fi; \
	echo; echo "\$$ gpudibs status $$demo"; $$gpudibs status $$demo && \
	echo && echo "\$$ gpudibs pick --explain $$demo" && $$gpudibs pick --explain $$demo

release:
	@$(NEED) $(BUILD_PACKAGES)
	$(call BUILD,release)

# Installs one of the dependency groups in pyproject.toml.
$(VENV)/%.installed: pyproject.toml
	@$(NEED) $(BUILD_PACKAGES) $(TEST_PACKAGES)
	test -x $(VENV)/bin/pip || python3 -m venv $(VENV)
	$(VENV)/bin/pip install --quiet 'pip>=25.1'
	$(VENV)/bin/pip install --quiet --group $*
	touch $@

dev: $(VENV)/dev.installed
	$(call BUILD,$(PRESET))

test: dev  ## the C++, command and Python tests, on the simulated driver
	$(call CTEST,$(PRESET))
	$(PYTEST) -n $(WORKERS) --dist worksteal

# All but the simulations that take seconds.
FILTER ?= -Starvation.*:Deadlock.*:Interleavings.*

unit: $(VENV)/dev.installed  ## the quick C++ unit tests; or some of them, with FILTER='Queue.*'
	$(call BUILD,$(PRESET),unit_tests)
	@LD_LIBRARY_PATH=$(GPUDIBS_BUILD)/sim RC_PARAMS=seed=1 $(GPUDIBS_BUILD)/tests/unit_tests --gtest_brief=1 --gtest_filter='$(FILTER)'

test-ssh: dev  ## status --host, through a real sshd on the loopback address
	@$(NEED) openssh-client openssh-server
	$(PYTEST) tests/ssh

COUNTS := $(CURDIR)/build/coverage/counts

# A test that the counters disturb does not stop the report: `make test` gives the verdict.
coverage: override PRESET = coverage
coverage: export COVERAGE_FILE = $(COUNTS)/python
coverage: export COVERAGE_SOURCE = $(CURDIR)/python/gpudibs
coverage: export GCOV_ERROR_FILE = /dev/null
coverage: $(VENV)/dev.installed $(VENV)/coverage.installed  ## the lines of C++ and Python that `make test` runs; or TESTS=tests/cli
	$(call BUILD,coverage)
	rm -rf $(COUNTS) && mkdir -p $(COUNTS) build/coverage/report/cpp && find build/coverage -name '*.gcda' -delete
	-$(call CTEST,coverage)
	-COVERAGE_PROCESS_START=$(CURDIR)/pyproject.toml $(PYTEST) -n $(JOBS) $(TESTS)
	$(VENV)/bin/coverage combine --quiet
	$(VENV)/bin/coverage html --directory build/coverage/report/python
	$(VENV)/bin/coverage report
	$(VENV)/bin/gcovr build/coverage -j $(JOBS) --filter '(src|include|c|cli|python)/' --merge-lines \
		--gcov-ignore-parse-errors all --html-details build/coverage/report/cpp/index.html --txt-summary

test-asan: $(VENV)/dev.installed  ## the C++ and command tests under ASan and UBSan
	$(call BUILD,asan)
	$(call CTEST,asan)
	GPUDIBS_BUILD=$(CURDIR)/build/asan $(PYTEST) -n $(JOBS) --dist worksteal tests/cli -m "not uninstrumented"

test-tsan: $(VENV)/dev.installed  ## concurrent picks and claims under ThreadSanitizer
	$(call BUILD,tsan,threads_test)
	$(call CTEST,tsan) -R threads

fuzz: $(VENV)/dev.installed  ## a short, seeded run of each fuzzer; or FUZZ_SECONDS=300 of each
	@$(NEED) clang libclang-rt-dev
	$(call BUILD,fuzz,fuzzers,$(if $(FUZZ_SECONDS),-DCMAKE_CXX_FLAGS_DEBUG="-g1 -O2"))
	$(PYTEST) -n $(JOBS) --timeout 0 tests/fuzz

# Unity builds and precompiled headers can hide a missing include. Other systems' own files are tidied singly.
test-alone: $(VENV)/dev.installed  ## every source and header compiles by itself
	@echo $(filter-out src/platform/macos/% src/platform/windows/%,$(call FILES,'src/*pp' 'include/*pp' 'c/*pp' 'cli/*pp' 'python/*pp')) | \
		xargs -n 1 -P $(JOBS) $(CXX) -std=c++20 -fsyntax-only -Iinclude -Isrc -isystem $(PYTHON_INCLUDE) \
		-isystem $(shell $(VENV)/bin/python -m nanobind --include_dir)

test-install: dev  ## from source: git+file:// and cmake --install
	$(PYTEST) --timeout 1800 tests/install

test-released: dev  ## the last release's examples, names and stored files against today's build, and a short soak
	$(PYTEST) -n $(JOBS) tests/released

test-crashes: dev  ## kills and shutdowns at random steps, against what the jobs say; CRASHES=2000 is the long run
	$(PYTEST) -n $(JOBS) tests/crash

soak: override PRESET = optimised
soak: $(VENV)/dev.installed  ## 1,000,000 claims of every kind, under kills, stops and deletions
	$(call BUILD,$(PRESET))
	SOAK_CLAIMS=1000000 $(PYTEST) -s --timeout 0 tests/released/test_soak.py

soak-driver: dev  ## 200 jobs and a ten-minute wait, on a driver that starts slowly and leaks
	SLOW_DRIVER_IN_FULL=1 $(PYTEST) -s tests/cli/test_gentle.py -k slow_driver

build/frameworks/fetched: pyproject.toml scripts/fetch-frameworks
	scripts/fetch-frameworks $(@D)
	touch $@

test-frameworks: dev build/frameworks/fetched $(VENV)/lint.installed  ## real frameworks, nvcc and CUDA libraries
	@$(NEED) ccache
	$(TIDY) examples/torch/*.cpp -- -std=c++20 -isystem $(PYTHON_INCLUDE) \
		-isystem build/frameworks/venv/lib/python*/site-packages/torch/include
	build/frameworks/venv/bin/python -m pytest -q -n $(JOBS) --timeout 900 tests/frameworks

# It shares the frameworks' torch. Hydra's sweeper needs an old Optuna, so the newest has a folder of its own.
build/searches/fetched: pyproject.toml | build/frameworks/fetched $(VENV)/dev.installed
	python3 -m venv --without-pip $(@D)
	echo $(CURDIR)/build/frameworks/venv/lib/python*/site-packages >$$(echo $(@D)/lib/python*/site-packages)/frameworks.pth
	$(VENV)/bin/pip --python $(@D)/bin/python install --quiet --group searches
	$(VENV)/bin/pip install --quiet --upgrade --no-deps --target $(@D)/newest optuna
	touch $@

test-searches: dev build/searches/fetched  ## the manual's recipes, with the real Hydra, Optuna, joblib, Snakemake and torch
	build/searches/bin/python -m pytest -q -n $(JOBS) --timeout 900 tests/searches

test-extensions: dev build/frameworks/fetched  ## other people's CUDA extensions from PyPI, through `build-plan --`
	build/frameworks/venv/bin/python -m pytest -q --timeout 1800 tests/extensions

CONDA_CREATE := micromamba create --quiet --yes --override-channels --channel=conda-forge

# Without micromamba, the tests that need these skip themselves.
test-library: dev  ## the C interface from C and .NET, mpirun, LLVM's reading of AMD code, and a newer Level Zero loader
	@$(NEED) openmpi-bin librocrand1 clang-tools-19
	@if command -v micromamba >/dev/null; then \
		[ -d build/dotnet ] || $(CONDA_CREATE) --prefix=$(CURDIR)/build/dotnet dotnet-sdk; \
		[ -d build/level-zero ] || $(CONDA_CREATE) --prefix=$(CURDIR)/build/level-zero 'level-zero>=1.21'; fi
	$(PYTEST) -n $(JOBS) tests/library tests/cli/test_intel.py -k 'not without-zesInit'

test-environments: dev $(VENV)/environments.installed  ## real broken and healthy environments; it needs micromamba
	$(PYTEST) -n $(JOBS) --timeout 1800 tests/environments

test-slurm: dev  ## sweeps on a real one-node Slurm; it needs root
	@$(NEED) slurmctld slurmd slurm-client munge iproute2
	@if unshare --net --pid --fork true; then scripts/with-slurm $(PYTEST) tests/slurm; \
	else echo "Skipped: the test cluster needs root, and namespaces."; fi

build/arm-root/fetched: scripts/fetch-arm-libraries
	@$(NEED) g++-aarch64-linux-gnu qemu-user
	scripts/fetch-arm-libraries $(@D)
	touch $@

# Those that could go wrong on another processor. `ARM_TESTS=tests/cli` runs all that qemu can bear.
ARM_TESTS := $(patsubst %,tests/cli/test_%.py,check contention driver health run supervisor topology)

test-arm: $(VENV)/dev.installed build/arm-root/fetched  ## the C++ and command tests for aarch64 Linux, under qemu-user
	$(call BUILD,arm)
	@echo "Skipped: threads_test, since a fork among many threads can leave one of the locks of qemu itself held in the child."
	GTEST_FILTER=-Starvation.* $(call CTEST,arm) -E threads
	GPUDIBS_BUILD=$(CURDIR)/build/arm/emulated $(PYTEST) -n $(JOBS) $(ARM_TESTS) -m "not uninstrumented"

macos: $(VENV)/cross.installed $(VENV)/lint.installed  ## compile and link for arm64 macOS
	$(call BUILD,macos)
	$(TIDY) src/platform/macos/*.cpp -- -std=c++20 -Isrc -Iinclude -target arm64-apple-macos13 -nostdlibinc -nostdinc++ \
		$(shell scripts/zig-header-flags)

MINGW := x86_64-w64-mingw32
MINGW_PACKAGE := g++-mingw-w64-x86-64-posix

lint-windows: $(VENV)/lint.installed  ## clang-tidy on each of Windows's own files, by itself
	@$(NEED) $(MINGW_PACKAGE)
	@ls src/platform/windows/*.cpp | xargs -P $(JOBS) -I {} $(TIDY) {} -- -std=c++20 -Isrc -Iinclude -DWIN32_LEAN_AND_MEAN \
		-target $(MINGW) -nostdinc++ $$(ls -d /usr/lib/gcc/$(MINGW)/*-posix/include/c++ | sed 's|.*|-isystem & -isystem &/$(MINGW)|')

build/actionlint/bin/actionlint:
	$(CONDA_CREATE) --prefix=$(CURDIR)/build/actionlint actionlint

lint-workflow: build/actionlint/bin/actionlint  ## GitHub's workflows; it needs micromamba
	$< .github/workflows/*.yml

PYTHONS ?= 3.10 3.11 3.12

wheels: $(VENV)/dev.installed $(VENV)/wheels.installed  ## the sdist and all wheels, into dist/; it needs micromamba
	@$(NEED) $(MINGW_PACKAGE) qemu-user
	CMAKE_BUILD_PARALLEL_LEVEL=$(JOBS) $(VENV)/bin/python scripts/build_wheels.py --pythons $(PYTHONS)

test-wheels: dev wheels  ## each wheel as a user gets it: on old glibc, under qemu and under wine
	@$(NEED) wine wine64 g++-aarch64-linux-gnu
	$(PYTEST) -n $(JOBS) --dist loadfile tests/wheels

test-gpu:  ## against a real NVIDIA GPU; it installs nothing
	@scripts/test-gpu

# With no pip or setuptools in it, which would slow an empty Python and flatter us.
build/peers/installed: pyproject.toml | $(VENV)/dev.installed
	python3 -m venv --without-pip $(@D)
	$(VENV)/bin/pip --python $(@D)/bin/python install --quiet --group bench
	touch $@

bench: override PRESET = optimised
bench: build/peers/installed $(VENV)/environments.installed  ## all the benchmarks; or PARTS="picks claims watching queue sweeps executor usage check packages"
	@$(NEED) time
	$(call BUILD,$(PRESET),all bench_queue)
	PYTHONPATH=tests/support:tests $(VENV)/bin/python bench $(PARTS)

picture: dev  ## redraw the README's picture
	$(VENV)/bin/python scripts/draw_status.py $(GPUDIBS_BUILD)/bin/gpudibs >docs/status.svg

generated: dev  ## write Python's stubs, the JSON Schemas and the manual's table of options
	PYTHONPATH=$(GPUDIBS_BUILD)/python $(VENV)/bin/python scripts/write_generated.py

# The files that need macOS's, Windows's or torch's headers are tidied by `macos`, `lint-windows` and `test-frameworks`.
lint: $(VENV)/dev.installed $(VENV)/lint.installed
	@$(VENV)/bin/clang-format --dry-run --Werror $(CXX_FILES)
	$(VENV)/bin/ruff check
	$(VENV)/bin/ruff format --check
	$(VENV)/bin/mypy
	cmake --preset tidy >/dev/null
	$(VENV)/bin/run-clang-tidy.py -clang-tidy-binary $(VENV)/bin/clang-tidy -quiet -hide-progress -j $(JOBS) \
		-p build/tidy -source-filter '(?!.*/nanobind/)'
	@$(TIDY) examples/cpp/*.cpp examples/setuptools/*.cpp tests/released/*.cpp -- -std=c++20 -Iinclude \
		-isystem $(PYTHON_INCLUDE)
	@$(TIDY) examples/c/*.c tests/library/*.c -- -std=c11 -Iinclude

format: $(VENV)/lint.installed
	@$(VENV)/bin/clang-format -i $(CXX_FILES)
	$(VENV)/bin/ruff check --fix-only --quiet
	$(VENV)/bin/ruff format --quiet

hooks: $(VENV)/dev.installed $(VENV)/lint.installed $(VENV)/hooks.installed  ## format and check what each commit changes
	$(VENV)/bin/pre-commit install

clean:
	rm -rf build dist
