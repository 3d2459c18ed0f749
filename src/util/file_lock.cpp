#include "datacharter/util/file_lock.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>
#include <thread>

#include "datacharter/util/clock.hpp"
#include "datacharter/util/error.hpp"

namespace datacharter::util {

[[noreturn]] static void fail_to_lock(const std::filesystem::path& path) {
  throw Error("cannot lock {}: {}", path.string(), std::generic_category().message(errno));
}

FileLock::FileLock(const std::filesystem::path& path) {
  const int descriptor = open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  if (descriptor < 0) throw Error("cannot write {}: {}", path.string(), std::generic_category().message(errno));
  m_descriptor.reset(new int(descriptor), [](const int* owned) {
    close(*owned);
    delete owned;
  });
}

FileLock FileLock::acquire(const std::filesystem::path& path) {
  FileLock lock(path);
  if (flock(*lock.m_descriptor, LOCK_EX) != 0) fail_to_lock(path);
  return lock;
}

std::optional<FileLock> FileLock::try_acquire(const std::filesystem::path& path, double seconds) {
  FileLock lock(path);
  for (const auto deadline = seconds_from_now(seconds); flock(*lock.m_descriptor, LOCK_EX | LOCK_NB) != 0;) {
    if (errno != EWOULDBLOCK) fail_to_lock(path);
    if (Clock::now() >= deadline) return std::nullopt;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return lock;
}

}  // namespace datacharter::util
