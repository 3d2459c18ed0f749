# Finds DuckDB's C API: under DUCKDB_DIR if that is set, otherwise where scripts/setup.sh puts it.
if(DEFINED ENV{DUCKDB_DIR})
  set(duckdb_dir "$ENV{DUCKDB_DIR}")
else()
  set(duckdb_dir "${PROJECT_SOURCE_DIR}/build/duckdb")
endif()
find_path(DuckDB_INCLUDE_DIR duckdb.h HINTS "${duckdb_dir}" PATH_SUFFIXES include)
find_library(DuckDB_LIBRARY duckdb HINTS "${duckdb_dir}" PATH_SUFFIXES lib)

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(DuckDB
  REQUIRED_VARS DuckDB_LIBRARY DuckDB_INCLUDE_DIR
  REASON_FAILURE_MESSAGE "Run scripts/setup.sh, or set DUCKDB_DIR to an installed DuckDB 2.0.")

add_library(DuckDB::DuckDB SHARED IMPORTED)
set_target_properties(DuckDB::DuckDB PROPERTIES
  IMPORTED_LOCATION "${DuckDB_LIBRARY}"
  INTERFACE_INCLUDE_DIRECTORIES "${DuckDB_INCLUDE_DIR}")
