#include "datacharter/record/run.hpp"

namespace datacharter::record {

std::optional<double> Tally::rate() const {
  if (graded() == 0) return std::nullopt;
  return static_cast<double>(passed) / static_cast<double>(graded());
}

void Tally::add(Verdict verdict) {
  switch (verdict) {
    case Verdict::pass: ++passed; break;
    case Verdict::fail: ++failed; break;
    case Verdict::error: ++errors; break;
    case Verdict::skipped: ++skipped; break;
  }
}

}  // namespace datacharter::record
