find_package(Catch2 REQUIRED)
find_path(VALIJSON_INCLUDE_DIR valijson/validator.hpp REQUIRED)

add_library(datacharter-support STATIC support/apis.cpp support/endpoint.cpp support/folder.cpp support/process.cpp)
target_include_directories(datacharter-support PUBLIC .)
target_include_directories(datacharter-support SYSTEM PRIVATE "${HTTPLIB_INCLUDE_DIR}")
target_compile_definitions(datacharter-support PUBLIC
  DATACHARTER_BINARY="$<TARGET_FILE:datacharter>" DATACHARTER_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(datacharter-support PUBLIC datacharter-core PRIVATE $<TARGET_NAME_IF_EXISTS:PkgConfig::Httplib>)

# The tests spend their time in the binary, so optimising them would only slow the build.
add_library(datacharter-fixture STATIC support/fixture.cpp support/main.cpp)
target_compile_options(datacharter-fixture PUBLIC -O0)
target_include_directories(datacharter-fixture SYSTEM PUBLIC "${VALIJSON_INCLUDE_DIR}")
target_link_libraries(datacharter-fixture PUBLIC datacharter-support Catch2::Catch2 PkgConfig::Libraries)

# Catch2 defines its runner where its header is first included, so the fixture's own files cannot share this.
add_library(datacharter-test-headers OBJECT support/precompiled.cpp)
target_link_libraries(datacharter-test-headers PRIVATE datacharter-fixture)
target_precompile_headers(datacharter-test-headers PRIVATE support/catch.hpp ${PRECOMPILED_HEADERS})

# A room's tests are one unit. It is linked into datacharter-tests, and alone into datacharter-tests-ROOM.
add_executable(datacharter-tests)
add_dependencies(datacharter-tests datacharter)
file(GLOB test_sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" */*_test.cpp)
list(TRANSFORM test_sources REPLACE "/.*" "" OUTPUT_VARIABLE rooms)
list(REMOVE_DUPLICATES rooms)
set(fuzzed_parsers fuzz/parsers.cpp fuzz/file_parsers.cpp)
foreach(room IN LISTS rooms)
  set(sources ${test_sources} ${fuzzed_parsers})
  list(FILTER sources INCLUDE REGEX "^${room}/")
  add_library(${room}-tests OBJECT ${sources})
  compile_by_room(${room}-tests)
  target_link_libraries(${room}-tests PUBLIC datacharter-fixture)
  target_precompile_headers(${room}-tests REUSE_FROM datacharter-test-headers)
  target_link_libraries(datacharter-tests PRIVATE ${room}-tests)
  add_executable(datacharter-tests-${room} EXCLUDE_FROM_ALL)
  target_link_libraries(datacharter-tests-${room} PRIVATE ${room}-tests)
  add_dependencies(datacharter-tests-${room} datacharter)
endforeach()

include(Catch)
catch_discover_tests(datacharter-tests)

add_library(datacharter-workloads STATIC EXCLUDE_FROM_ALL bench/runner.cpp bench/workloads.cpp)
target_link_libraries(datacharter-workloads PUBLIC datacharter-support)

add_executable(datacharter-bench EXCLUDE_FROM_ALL bench/main.cpp)
target_link_libraries(datacharter-bench PRIVATE datacharter-workloads)

add_executable(datacharter-bench-peers EXCLUDE_FROM_ALL bench/peers.cpp bench/race.cpp)
target_link_libraries(datacharter-bench-peers PRIVATE datacharter-workloads)

add_executable(datacharter-bench-features EXCLUDE_FROM_ALL bench/features.cpp bench/scenes.cpp)
target_link_libraries(datacharter-bench-features PRIVATE datacharter-support)

add_executable(datacharter-bench-comparison EXCLUDE_FROM_ALL bench/comparison.cpp)
target_link_libraries(datacharter-bench-comparison PRIVATE datacharter-core)

add_executable(datacharter-defog EXCLUDE_FROM_ALL bench/defog.cpp)
target_link_libraries(datacharter-defog PRIVATE datacharter-support)
add_dependencies(datacharter-defog datacharter)

add_executable(datacharter-parse EXCLUDE_FROM_ALL bench/parse.cpp)
target_link_libraries(datacharter-parse PRIVATE datacharter-core)

add_executable(datacharter-fuzz EXCLUDE_FROM_ALL fuzz/main.cpp ${fuzzed_parsers})
target_link_libraries(datacharter-fuzz PRIVATE datacharter-support PkgConfig::Libraries)
target_link_options(datacharter-fuzz PRIVATE -fsanitize=fuzzer)
