# embed_files(TARGET HEADER FUNCTION FOLDER PATTERN...) compiles a folder's files into the target. FUNCTION, which
# HEADER declares, returns a vector of {path, content}.
function(embed_files target header function folder)
  list(TRANSFORM ARGN PREPEND "${folder}/" OUTPUT_VARIABLE patterns)
  file(GLOB files CONFIGURE_DEPENDS RELATIVE "${folder}" ${patterns})
  set(entries "")
  foreach(name IN LISTS files)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${folder}/${name}")
    file(READ "${folder}/${name}" hex HEX)
    file(SIZE "${folder}/${name}" size)
    string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${hex}")
    string(APPEND entries "    {\"${name}\", {\"${bytes}\", ${size}}},\n")
  endforeach()
  string(MAKE_C_IDENTIFIER "${function}" stem)
  set(source "${CMAKE_CURRENT_BINARY_DIR}/embedded/${stem}.cpp")
  file(CONFIGURE OUTPUT "${source}" @ONLY CONTENT [[
#include "@header@"
auto @function@() -> decltype(@function@()) {
  static const std::remove_reference_t<decltype(@function@())> files = {
@entries@  };
  return files;
}
]])
  set_source_files_properties("${source}" PROPERTIES COMPILE_OPTIONS -Wno-overlength-strings)
  target_sources(${target} PRIVATE "${source}")
endfunction()
