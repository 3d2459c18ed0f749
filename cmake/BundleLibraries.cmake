# Run at install time: copies the libraries that `program` links into `destination`, each with its licence.
file(GET_RUNTIME_DEPENDENCIES EXECUTABLES "${program}" RESOLVED_DEPENDENCIES_VAR libraries
  PRE_INCLUDE_REGEXES "^lib(cpp-httplib|fmt|jemalloc|lber(-2)?|ldap(-2)?|mariadb|pcre2-8|pq|sqlite3|utf8proc|xxhash|yaml-cpp|zip)[.]" PRE_EXCLUDE_REGEXES ".")
foreach(library IN LISTS libraries)
  file(INSTALL "${library}" DESTINATION "${CMAKE_INSTALL_PREFIX}/${destination}" FOLLOW_SYMLINK_CHAIN)
  # The program's path does not serve a library's own needs, and libpq needs this distribution's LDAP.
  if(library MATCHES "/lib(ldap|pq)[^/]*$")
    cmake_path(GET library FILENAME file)
    file(REAL_PATH "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/${destination}/${file}" copy)
    execute_process(COMMAND patchelf --set-rpath "$ORIGIN" "${copy}" COMMAND_ERROR_IS_FATAL ANY)
  endif()
  string(REGEX REPLACE "^.*/(lib[^.]+)[.].*$" "\\1" name "${library}")
  file(GLOB notices "/usr/share/doc/${name}*/copyright")
  if(notices)
    list(GET notices 0 notice)
    file(REAL_PATH "${notice}" notice)
    file(INSTALL "${notice}" DESTINATION "${CMAKE_INSTALL_PREFIX}/share/doc/datacharter/licenses" RENAME "${name}")
  endif()
endforeach()
