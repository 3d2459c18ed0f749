#include "datacharter/util/line_diff.hpp"

#include <cstdint>
#include <span>

#include "datacharter/util/text.hpp"

namespace datacharter::util {

std::string line_diff(std::string_view before, std::string_view after) {
  const Strings old_lines = before.empty() ? Strings() : split(before, '\n');
  const Strings new_lines = after.empty() ? Strings() : split(after, '\n');
  std::span a(old_lines);
  std::span b(new_lines);
  while (!a.empty() && !b.empty() && a.front() == b.front()) a = a.subspan(1), b = b.subspan(1);
  while (!a.empty() && !b.empty() && a.back() == b.back()) a = a.first(a.size() - 1), b = b.first(b.size() - 1);

  // Past this, finding the lines in common costs more than it is worth, and the middle is shown as replaced whole.
  constexpr size_t k_most_pairs = 4'000'000;
  const size_t width = b.size() + 1;
  const bool aligned = (a.size() + 1) * width <= k_most_pairs;
  std::vector<uint32_t> common(aligned ? (a.size() + 1) * width : 0);
  const auto common_from = [&](size_t i, size_t j) -> uint32_t& { return common[(i * width) + j]; };
  for (size_t i = aligned ? a.size() : 0; i-- > 0;) {
    for (size_t j = b.size(); j-- > 0;) {
      common_from(i, j) =
          a[i] == b[j] ? common_from(i + 1, j + 1) + 1 : std::max(common_from(i + 1, j), common_from(i, j + 1));
    }
  }

  std::string text;
  for (size_t i = 0, j = 0; i < a.size() || j < b.size();) {
    const bool both_left = i < a.size() && j < b.size();
    if (both_left && a[i] == b[j]) {
      ++i, ++j;
    } else if (both_left ? !aligned || common_from(i + 1, j) >= common_from(i, j + 1) : i < a.size()) {
      text += "- " + a[i++] + "\n";
    } else {
      text += "+ " + b[j++] + "\n";
    }
  }
  return text;
}

}  // namespace datacharter::util
