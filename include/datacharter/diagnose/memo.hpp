#pragma once

#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <unordered_map>

namespace datacharter::diagnose {

/// Does each piece of work once, however many threads ask for it, and keeps the `most` that were last asked for. What
/// is thrown is not kept.
template <typename Value>
class Memo {
public:
  explicit Memo(size_t most) : m_most(most) {}

  Value get(const std::string& key, const std::function<Value()>& work) {
    const std::shared_ptr<Entry> entry = entry_for(key);
    const std::scoped_lock working(entry->mutex);
    if (!entry->value) entry->value.emplace(work());
    return *entry->value;
  }

private:
  struct Entry {
    std::string key;
    std::mutex mutex;
    std::optional<Value> value;
  };
  using Entries = std::list<std::shared_ptr<Entry>>;

  std::shared_ptr<Entry> entry_for(const std::string& key) {
    const std::scoped_lock lock(m_mutex);
    if (const auto found = m_by_key.find(key); found != m_by_key.end()) {
      m_entries.splice(m_entries.begin(), m_entries, found->second);
      return m_entries.front();
    }
    if (m_entries.size() == m_most) {
      m_by_key.erase(m_entries.back()->key);
      m_entries.pop_back();
    }
    m_entries.emplace_front(std::make_shared<Entry>())->key = key;
    m_by_key[m_entries.front()->key] = m_entries.begin();
    return m_entries.front();
  }

  size_t m_most;
  std::mutex m_mutex;
  Entries m_entries;  ///< The latest first.
  std::unordered_map<std::string_view, typename Entries::iterator> m_by_key;
};

}  // namespace datacharter::diagnose
