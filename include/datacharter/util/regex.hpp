#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string_view>

#include "datacharter/util/text.hpp"

struct pcre2_real_code_8;

namespace datacharter::util {

/// A PCRE2 pattern over UTF-8 text, safe to share between threads.
class Regex {
public:
  /// Throws an Error that says what is wrong with the pattern.
  explicit Regex(std::string_view pattern);

  /// The first match followed by its groups. Throws an Error when the search runs away.
  std::optional<Strings> search(std::string_view text) const;
  /// The text with what `replacement` makes of each match that is not empty. A loop over `search` would take quadratic
  /// time, since each search first checks that all of its text is UTF-8.
  std::string replace_all(std::string_view text, const std::function<std::string(const Strings&)>& replacement) const;

private:
  std::shared_ptr<pcre2_real_code_8> m_code;
};

}  // namespace datacharter::util
