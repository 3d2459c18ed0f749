cmake_minimum_required(VERSION 3.25)
project(datacharter VERSION 0.4.0 LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
list(APPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/cmake")

option(BUILD_TESTING "Build the tests and the benchmark" ON)
include(Toolchain)
include(Embed)
include(Rooms)
include(Adbc)
include(Parser)

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(Boost 1.74 REQUIRED CONFIG)
find_package(CLI11 2.1 REQUIRED)
find_package(CURL 7.68 REQUIRED)
find_package(DuckDB REQUIRED MODULE)
find_package(fmt REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(SQLite3 3.37 REQUIRED)
pkg_check_modules(Libraries REQUIRED IMPORTED_TARGET libcrypto libpcre2-8 libutf8proc libxxhash libzip yaml-cpp zlib)
pkg_check_modules(Clients REQUIRED IMPORTED_TARGET libmariadb libpq)
find_path(HTTPLIB_INCLUDE_DIR httplib.h REQUIRED)
# Debian builds cpp-httplib as a library, whose header calls libcrypto too. Elsewhere it is only a header.
pkg_check_modules(Httplib IMPORTED_TARGET cpp-httplib libcrypto)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
list(FILTER sources EXCLUDE REGEX "/src/cli/main\\.cpp$")
add_library(datacharter-core STATIC ${sources})
compile_by_room(datacharter-core)
target_precompile_headers(datacharter-core PRIVATE ${PRECOMPILED_HEADERS})
embed_files(datacharter-core datacharter/author/scaffold.hpp datacharter::author::demo_files
  "${PROJECT_SOURCE_DIR}/examples/ecommerce" charter.yaml recording.jsonl data/* evals/* guides/*)
embed_files(datacharter-core datacharter/report/reports.hpp datacharter::report::web_files
  "${PROJECT_SOURCE_DIR}/src/report/web" *.css *.js)
embed_files(datacharter-core datacharter/serve/server.hpp datacharter::serve::page_files
  "${PROJECT_SOURCE_DIR}/src/serve/web" *.css *.html *.js *.svg)
embed_files(datacharter-core datacharter/sniff/personal_words.hpp datacharter::sniff::word_files
  "${PROJECT_SOURCE_DIR}/src/sniff/words" *.txt)
set_source_files_properties(src/util/version.cpp PROPERTIES COMPILE_DEFINITIONS DATACHARTER_VERSION="${PROJECT_VERSION}")
target_include_directories(datacharter-core PUBLIC include)
target_include_directories(datacharter-core SYSTEM PRIVATE "${HTTPLIB_INCLUDE_DIR}")
target_link_libraries(datacharter-core
  PUBLIC fmt::fmt nlohmann_json::nlohmann_json Threads::Threads
  PRIVATE Boost::headers CLI11::CLI11 CURL::libcurl DuckDB::DuckDB PkgConfig::Libraries SQLite::SQLite3
    PkgConfig::Clients adbc-driver-manager parser $<TARGET_NAME_IF_EXISTS:PkgConfig::Httplib>)

# DuckDB plans a query in thousands of small allocations, and jemalloc takes a tenth off a run. A sanitizer has its own.
if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  pkg_check_modules(Jemalloc REQUIRED IMPORTED_TARGET jemalloc)
  target_link_libraries(datacharter-core PRIVATE PkgConfig::Jemalloc)
  set_source_files_properties(src/util/resources.cpp PROPERTIES COMPILE_DEFINITIONS DATACHARTER_JEMALLOC)
endif()

add_executable(datacharter src/cli/main.cpp)
target_link_libraries(datacharter PRIVATE datacharter-core CLI11::CLI11)

include(Packaging)

if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
