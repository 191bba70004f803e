# The commands that people type. CMake does the building; docs/development.md has the details.

JOBS ?= $(shell nproc 2>/dev/null || echo 2)
CMAKE_FLAGS ?=
CTEST_FLAGS ?=

VENV := build/venv
IN_VENV := scripts/with-venv.sh $(VENV)
CTEST := ctest --parallel $(JOBS) --output-on-failure --no-tests=error $(CTEST_FLAGS)

# $(call build,FOLDER,OPTIONS). CMake's own make must not inherit this one's flags.
build = cmake -S . -B $(1) --log-level=WARNING $(2) $(CMAKE_FLAGS) && \
	MAKEFLAGS= MAKELEVEL= cmake --build $(1) --parallel $(JOBS)

.PHONY: all demo examples test test-long test-exhaustive test-wheels test-ecosystem lint \
	sanitize sanitize-address sanitize-thread fuzz bench clean test-tools
.NOTPARALLEL:

all:
	$(call build,build)

demo:
	@scripts/install.sh build
	$(call build,build)
	@scripts/demo.sh build

examples:
	@scripts/install.sh examples
	$(call build,build) --target all sobel latbol

test-tools:
	@scripts/install.sh test $(VENV)

test: test-tools
	$(IN_VENV) $(call build,build,-DHURSTLE_TESTS=ON)
	$(IN_VENV) env -C build $(CTEST) --label-exclude 'long|exhaustive'

test-long test-exhaustive: test-tools
	$(IN_VENV) $(call build,build,-DHURSTLE_TESTS=ON)
	$(IN_VENV) env -C build $(CTEST) --label-regex $(@:test-%=%)

test-wheels: test-tools
	$(IN_VENV) env CMAKE_BUILD_PARALLEL_LEVEL=$(JOBS) tests/cli/pytest.sh tests/install/test_wheels.py

test-ecosystem: test-tools
	@scripts/install.sh ecosystem build/ecosystem
	$(IN_VENV) $(call build,build,-DHURSTLE_TESTS=ON) --target hurstle hurstle_python
	HURSTLE_TEST_REQUIRE=ecosystem,$(HURSTLE_TEST_REQUIRE) \
		scripts/with-venv.sh build/ecosystem env -C build $(CTEST) --tests-regex '^ecosystem_'

lint:
	@scripts/install.sh lint $(VENV)
	cmake -S . -B build/lint --log-level=WARNING -DHURSTLE_TESTS=ON -DHURSTLE_BENCH=ON \
		-DCMAKE_C_FLAGS_RELEASE=-DNDEBUG
	@# These include headers that the build generates.
	MAKEFLAGS= MAKELEVEL= cmake --build build/lint --parallel $(JOBS) --target sobel latbol
	$(IN_VENV) python3 scripts/lint.py build/lint --jobs $(JOBS)

sanitize: sanitize-address sanitize-thread

sanitize-address: SANITIZERS := address,undefined
sanitize-thread: SANITIZERS := thread
sanitize-address sanitize-thread: test-tools
	$(call build,build/$@,-DHURSTLE_TESTS=ON -DHURSTLE_SANITIZE=$(SANITIZERS) \
		-DCMAKE_C_FLAGS_RELEASE='-O1 -DNDEBUG')
	$(IN_VENV) scripts/run-sanitized.sh build/$@ $(CTEST) --label-exclude 'slow|long|exhaustive'

fuzz:
	@scripts/install.sh fuzz
	$(call build,build/fuzz,-C tests/fuzz/settings.cmake) --target fuzzers
	scripts/run-sanitized.sh . python3 tests/fuzz/run.py build/fuzz $(FUZZ_FLAGS)

bench:
	@scripts/install.sh bench build/bench-venv
	$(call build,build,-DHURSTLE_BENCH=ON)
	scripts/with-venv.sh build/bench-venv python3 bench/run.py $(BENCH_FLAGS)

clean:
	rm -rf build
