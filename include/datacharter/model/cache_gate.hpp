#pragma once

#include <condition_variable>
#include <map>
#include <mutex>
#include <string_view>

namespace datacharter::model {

/// Lets one request write a prefix to a provider's cache before the rest are sent. Sent at once, each would pay for it.
class CacheGate {
  enum class State : uint8_t { cold, writing, written };

public:
  /// Permission to send one request.
  class Pass {
  public:
    /// Waits while another request writes this prefix, though not for one that seems to hang.
    Pass(CacheGate& gate, std::string_view prefix);
    Pass(const Pass&) = delete;
    Pass& operator=(const Pass&) = delete;
    /// If this was the writer and it had no reply, another takes its place.
    ~Pass();

    void answered();

  private:
    CacheGate& m_gate;
    State* m_state = nullptr;
    bool m_writes = false;
  };

private:
  std::mutex m_mutex;
  std::condition_variable m_changed;
  std::map<size_t, State> m_prefixes;  ///< By hash.
};

}  // namespace datacharter::model
