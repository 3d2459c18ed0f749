#pragma once

#include <cstddef>
#include <optional>

namespace datacharter::util {

/// The bytes that this process may map, where `ulimit -v` or `ulimit -d` limits them.
std::optional<size_t> address_space_limit();
/// How many cores the machine has.
size_t cores();
/// How many threads one pool may start, so that their stacks leave room for the work.
size_t affordable_threads();
/// This process's resident memory that no file backs.
size_t own_memory_bytes();
/// Gives the system what the allocator holds unused.
void return_free_memory();

}  // namespace datacharter::util
