# A thin front to the CMake presets. PRESET=debug or threads builds with sanitizers, in a folder of that name under build.
PRESET ?= release
PREFIX ?= /usr/local
BUILD := $(if $(filter release,$(PRESET)),build,build/$(PRESET))

.PHONY: all configure demo test room test-remote test-warehouses test-dbt test-agents test-page test-live improve-live test-ollama install check-format package bench bench-peers bench-postgres defog dialects diagnosis fuzz lint format clean

all: configure
	@cmake --build --preset $(PRESET) --target datacharter

configure:
	@scripts/setup.sh $(if $(filter quick fuzz threads,$(PRESET)),--clang)
	@test -f $(BUILD)/build.ninja || cmake --preset $(PRESET)

demo: all
	@scripts/demo.sh $(BUILD)/datacharter

test: configure
	@scripts/setup.sh --test
	@cmake --build --preset $(PRESET)
	@ctest --preset $(PRESET)

room:
	@$(MAKE) --no-print-directory configure PRESET=quick
	@cmake --build --preset quick --target datacharter-tests-$(ROOM)
	@build/quick/tests/datacharter-tests-$(ROOM) $(ARGS)

test-remote: configure
	@scripts/setup.sh --remote
	@cmake --build --preset $(PRESET) --target datacharter-tests
	@scripts/test-remote.sh $(BUILD)/tests/datacharter-tests

test-warehouses: configure
	@cmake --build --preset $(PRESET) --target datacharter-tests
	@scripts/servers.sh run trino snowflake -- $(BUILD)/tests/datacharter-tests '[trino],[snowflake],[engines]'

test-dbt: configure
	@scripts/setup.sh --dbt
	@cmake --build --preset $(PRESET) --target datacharter-tests
	@PATH="$(CURDIR)/build/dbt/bin:$$PATH" scripts/servers.sh run postgres -- $(BUILD)/tests/datacharter-tests '[dbt]'

test-agents: configure
	@scripts/setup.sh --agents
	@cmake --build --preset $(PRESET) --target datacharter-tests
	@PATH="$(CURDIR)/build/python/bin:$$PATH" $(BUILD)/tests/datacharter-tests '[agents]'

test-page: all
	@scripts/setup.sh --page
	@DATACHARTER=$(BUILD)/datacharter node --test --test-concurrency=1 tests/page/*.test.js

install: all
	@cmake --install $(BUILD) --strip --component program --prefix "$(PREFIX)"

package: all
	@scripts/setup.sh --package
	@rm -rf build/package
	@cpack --config $(BUILD)/CPackConfig.cmake -B build/package -G TGZ -D 'CPACK_COMPONENTS_ALL=program;libraries'
	@cpack --config $(BUILD)/CPackConfig.cmake -B build/package -G DEB

test-live: all
	@scripts/test-live.sh $(BUILD)/datacharter $(ARGS)

improve-live: all
	@scripts/improve-live.sh $(BUILD)/datacharter $(DATA)

test-ollama: all
	@scripts/test-ollama.sh $(BUILD)/datacharter $(ARGS)

bench: configure
	@cmake --build --preset $(PRESET) --target datacharter datacharter-bench datacharter-bench-comparison datacharter-bench-features
	@$(BUILD)/tests/datacharter-bench $(ARGS)
	@$(if $(ARGS),true,$(BUILD)/tests/datacharter-bench-comparison && $(BUILD)/tests/datacharter-bench-features && $(MAKE) --no-print-directory bench-postgres)

bench-peers: configure
	@scripts/setup.sh --peers
	@cmake --build --preset $(PRESET) --target datacharter datacharter-bench-peers
	@$(BUILD)/tests/datacharter-bench-peers $(ARGS)

defog: configure
	@cmake --build --preset $(PRESET) --target datacharter-defog
	@$(BUILD)/tests/datacharter-defog "$(DATA)"

dialects: all
	@cmake --build --preset $(PRESET) --target datacharter-parse
	@scripts/servers.sh run postgres mysql -- python3 tests/bench/dialects.py $(BUILD) "$(DATA)"

diagnosis: all
	@scripts/setup.sh --diagnosis
	@scripts/servers.sh run postgres -- build/python/bin/python tests/bench/diagnosis.py $(BUILD)/datacharter "$(DATA)" $(ARGS)

bench-postgres: all
	@scripts/servers.sh run postgres -- python3 tests/bench/postgres.py $(BUILD)/datacharter

fuzz:
	@$(MAKE) --no-print-directory configure PRESET=fuzz
	@cmake --build --preset fuzz --target datacharter-fuzz
	@scripts/fuzz.sh build/fuzz/tests/datacharter-fuzz $(or $(TIME),60) $(ARGS)

check-format:
	@scripts/setup.sh --lint
	@find src include tests -name '*.[ch]pp' -exec clang-format-19 --dry-run --Werror {} +
	@build/python/bin/ruff format --check --quiet
	@node_modules/.bin/biome format
	@cd parser && cargo fmt --check

lint: configure check-format
	@scripts/lint.sh $(BUILD)

format:
	@scripts/setup.sh --lint
	@find src include tests -name '*.[ch]pp' -exec clang-format-19 -i {} +
	@build/python/bin/ruff format --quiet
	@node_modules/.bin/biome check --write
	@cd parser && cargo fmt

clean:
	rm -rf build node_modules
