#pragma once

#include <list>
#include <mutex>
#include <string>

namespace datacharter::util {

/// Says, for as long as it lives, what a person may be waiting for. The command line shows it once the wait is long.
class Activity {
public:
  explicit Activity(std::string text) {
    const std::scoped_lock lock(all().mutex);
    m_text = all().texts.insert(all().texts.end(), std::move(text));
  }
  Activity(const Activity&) = delete;
  Activity& operator=(const Activity&) = delete;
  ~Activity() {
    const std::scoped_lock lock(all().mutex);
    all().texts.erase(m_text);
  }

  /// For one of many steps, counted from 0.
  Activity(const std::string& text, size_t step, size_t steps)
      : Activity(steps > 1 ? text + " (" + std::to_string(step + 1) + " of " + std::to_string(steps) + ")" : text) {}

  /// The text of the one that began last, or "" if there is none.
  static std::string latest() {
    const std::scoped_lock lock(all().mutex);
    return all().texts.empty() ? "" : all().texts.back();
  }

private:
  struct All {
    std::mutex mutex;
    std::list<std::string> texts;
  };

  static All& all() {
    static All living;
    return living;
  }

  std::list<std::string>::iterator m_text;
};

}  // namespace datacharter::util
