#include "datacharter/workspace/diagnostics.hpp"

#include "datacharter/util/error.hpp"

namespace datacharter::workspace {

std::string Location::say(std::string_view message) const {
  return line > 0 ? fmt::format("{}:{}: {}", file, line, message) : fmt::format("{}: {}", file, message);
}

void Diagnostics::throw_if_errors() const {
  constexpr size_t k_most_shown = 50;
  if (m_errors.empty()) return;
  util::Strings shown = m_errors;
  shown.erase(std::unique(shown.begin(), shown.end()), shown.end());
  const size_t count = shown.size();
  if (shown.size() > k_most_shown) {
    shown.resize(k_most_shown);
    shown.push_back(fmt::format("… and {} more", count - k_most_shown));
  }
  throw Error(util::join(shown, "\n"));
}

}  // namespace datacharter::workspace
