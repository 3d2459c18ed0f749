#pragma once

#include <condition_variable>
#include <mutex>
#include <optional>
#include <random>

#include "datacharter/util/clock.hpp"

namespace datacharter::model {

/// Finds how many requests an endpoint takes at once. The window opens fast until the endpoint refuses one, closes to
/// what it was seen to take, and is then probed gently.
class Pacer {
public:
  Pacer(size_t first_window, size_t most)
      : m_first_window(first_window), m_window(first_window), m_most(most), m_adaptive(first_window < most) {}

  /// One request's place in the window.
  class Slot {
  public:
    /// Waits for a place.
    explicit Slot(Pacer& pacer);
    Slot(const Slot&) = delete;
    Slot& operator=(const Slot&) = delete;
    ~Slot();

    void succeeded();
    /// The endpoint said it was busy. True when our other requests may be why. If there are none, it is busy for all,
    /// and nothing is sent for `seconds`.
    bool refused(double seconds);
    /// Counts from when this request was sent or another was last answered, so time in the server's queue is left out.
    double seconds_unserved() const;

  private:
    void leave();

    Pacer& m_pacer;
    util::Clock::time_point m_sent;
    bool m_left = false;
  };

  /// Sleeps without holding a place.
  void back_off(double seconds);
  /// How many trials it takes to keep the window full.
  size_t trials_wanted() const;
  /// Says how many trials have yet to start. A probe that fails near the end would only delay it.
  void set_backlog(size_t trials);
  /// The window that another run should start with. Nothing when there is no telling, or it is fixed.
  std::optional<size_t> learned_window() const;
  int pauses_in_a_row() const;
  bool succeeded_since(util::Clock::time_point moment) const;
  bool ever_succeeded() const { return succeeded_since({}); }

private:
  void widen(double seconds);
  void follow_latency(double seconds);

  mutable std::mutex m_mutex;
  std::condition_variable m_freed;
  size_t m_first_window;
  size_t m_window;
  size_t m_most;
  bool m_adaptive;
  size_t m_in_flight = 0;
  size_t m_backing_off = 0;
  size_t m_backlog = 0;
  size_t m_waiting = 0;  ///< Requests without a place.
  util::Clock::time_point m_paused_until;
  util::Clock::time_point m_last_success;
  int m_pauses_in_a_row = 0;
  double m_fastest = 1e9;
  double m_usual = 0;

  bool m_ever_refused = false;
  size_t m_proven = 0;  ///< The most that the endpoint has lately served at once.
  size_t m_round_successes = 0;
  size_t m_round_refusals = 0;
  size_t m_clean_rounds = 0;
};

/// Half a second, doubling to eight, less up to a quarter so that retries do not march in step.
double backoff_seconds(int failures_so_far, std::minstd_rand& random);

}  // namespace datacharter::model
