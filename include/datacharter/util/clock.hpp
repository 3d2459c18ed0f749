#pragma once

#include <array>
#include <chrono>
#include <ctime>
#include <string>

namespace datacharter::util {

using Clock = std::chrono::steady_clock;

inline double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

inline Clock::time_point seconds_from_now(double seconds) {
  return Clock::now() + std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(seconds));
}

/// The present moment in a format of `strftime`; by default ISO 8601, such as 2027-01-02T03:04:05Z.
inline std::string utc_now(const char* format = "%FT%TZ") {
  const std::time_t now = std::time(nullptr);
  std::tm parts{};
  std::array<char, 64> text{};
  return {text.data(), std::strftime(text.data(), text.size(), format, gmtime_r(&now, &parts))};
}

}  // namespace datacharter::util
