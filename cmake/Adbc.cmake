# Apache's ADBC driver manager, which no distribution packages yet. scripts/setup.sh fetches its sources.
set(ADBC_DIR "${PROJECT_SOURCE_DIR}/build/adbc")
file(GLOB adbc_sources "${ADBC_DIR}/adbc_driver_manager/adbc_driver_manager*.cc")
if(NOT adbc_sources)
  message(FATAL_ERROR "The ADBC driver manager is not in ${ADBC_DIR}. Run scripts/setup.sh.")
endif()
add_library(adbc-driver-manager STATIC ${adbc_sources})
target_include_directories(adbc-driver-manager SYSTEM PUBLIC "${ADBC_DIR}/adbc_driver_manager")
# Hidden, so that a driver's calls of its own functions, which have the same names, do not come here.
target_compile_definitions(adbc-driver-manager PUBLIC ADBC_EXPORT=)
set_target_properties(adbc-driver-manager PROPERTIES CXX_VISIBILITY_PRESET hidden)
# It only loads a driver and passes calls on, so optimising it would only slow the build.
target_compile_options(adbc-driver-manager PRIVATE -w -O0)
target_link_libraries(adbc-driver-manager PRIVATE ${CMAKE_DL_LIBS})
