#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <optional>

#include "datacharter/record/trial.hpp"
#include "datacharter/sniff/personal_phrases.hpp"
#include "datacharter/util/clock.hpp"

namespace datacharter::govern {

/// Knows the raw values of the masked columns, as hashes, so as to tell where an outside agent quotes them. It reads
/// them once, when first asked. Safe to use from many threads.
class MaskedValues {
public:
  /// On the values of one column.
  struct Limits {
    size_t values;
    size_t bytes;
    util::Clock::time_point end;

    double seconds_left() const { return std::max(0.001, -util::seconds_since(end)); }
  };
  /// Takes a column's values, and gives false once there are too many.
  using Take = std::function<bool(const record::Table&)>;
  /// Hands over each masked column, and gives false if it is stopped.
  using Reader = std::function<bool(const Limits&, const Take&)>;

  explicit MaskedValues(Reader read) : m_read(std::move(read)) {}

  /// Whether the values have been read. Until they have, `note_quotes` may take seconds.
  bool is_read() const { return m_is_read; }
  /// Sets the trial's `personal_phrases`, or `personal_unknown` when the values are too many or cannot be read.
  void note_quotes(record::Trial& trial);

private:
  Reader m_read;
  std::once_flag m_once;
  std::atomic<bool> m_is_read = false;
  std::optional<sniff::PhraseSet> m_phrases;
};

}  // namespace datacharter::govern
