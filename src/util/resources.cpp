#include "datacharter/util/resources.hpp"

#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <limits>
#include <thread>

#ifdef DATACHARTER_JEMALLOC
#include <jemalloc/jemalloc.h>

// Memory that is unmapped when it is freed counts against neither a worker's limit nor `ulimit -v`.
const char* malloc_conf = "retain:false,dirty_decay_ms:1000";
#endif

namespace datacharter::util {

std::optional<size_t> address_space_limit() {
  rlim_t least = RLIM_INFINITY;
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
    if (rlimit limit{}; getrlimit(resource, &limit) == 0) least = std::min(least, limit.rlim_cur);
  }
  return least == RLIM_INFINITY ? std::nullopt : std::optional<size_t>(least);
}

size_t cores() {
  // Each call would read a file.
  static const size_t count = std::max(1U, std::thread::hardware_concurrency());
  return count;
}

size_t affordable_threads() {
  const auto space = address_space_limit();
  if (!space) return std::numeric_limits<size_t>::max();
  pthread_attr_t defaults;
  size_t stack_bytes = 1;
  pthread_attr_init(&defaults);
  pthread_attr_getstacksize(&defaults, &stack_bytes);
  pthread_attr_destroy(&defaults);
  return std::max<size_t>(1, *space / 4 / stack_bytes);
}

size_t own_memory_bytes() {
  size_t mapped = 0;
  size_t resident = 0;
  size_t from_files = 0;
  if (!(std::ifstream("/proc/self/statm") >> mapped >> resident >> from_files)) return 0;
  return (resident - from_files) * static_cast<size_t>(sysconf(_SC_PAGESIZE));
}

void return_free_memory() {
#ifdef DATACHARTER_JEMALLOC
  mallctl(("arena." + std::to_string(MALLCTL_ARENAS_ALL) + ".purge").c_str(), nullptr, nullptr, nullptr, 0);
#endif
}

}  // namespace datacharter::util
