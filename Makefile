# A thin front to the CMake presets. PRESET=debug builds with sanitizers, in build/debug.
PRESET ?= release
BUILD := $(if $(filter release,$(PRESET)),build,build/$(PRESET))

.PHONY: all configure demo test test-live bench defog lint format clean

all: configure
	@cmake --build --preset $(PRESET) --target datacharter

configure:
	@scripts/setup.sh
	@test -f $(BUILD)/build.ninja || cmake --preset $(PRESET)

demo: all
	@scripts/demo.sh $(BUILD)/datacharter

test: configure
	@cmake --build --preset $(PRESET)
	@ctest --preset $(PRESET)

test-live: all
	@scripts/test-live.sh $(BUILD)/datacharter $(ARGS)

bench: configure
	@cmake --build --preset $(PRESET) --target datacharter datacharter-bench datacharter-bench-comparison
	@$(BUILD)/tests/datacharter-bench $(ARGS)
	@$(if $(ARGS),true,$(BUILD)/tests/datacharter-bench-comparison)

defog: configure
	@cmake --build --preset $(PRESET) --target datacharter-defog
	@$(BUILD)/tests/datacharter-defog "$(DATA)"

lint: configure
	@scripts/setup.sh --lint
	@scripts/lint.sh $(BUILD)

format:
	@scripts/setup.sh --lint
	@find src include tests -name '*.[ch]pp' -exec clang-format-19 -i {} +

clean:
	rm -rf build
