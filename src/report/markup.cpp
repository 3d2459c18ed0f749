#include "markup.hpp"

#include <fmt/core.h>

#include "datacharter/util/regex.hpp"
#include "datacharter/util/text.hpp"
#include "datacharter/util/unicode.hpp"

namespace datacharter::report {

namespace {

std::string with_references(std::string_view text, std::string_view special) {
  std::string escaped;
  for (const char c : text) {
    const bool starts_command = (c == ':' && escaped.ends_with(':')) || (c == '[' && escaped.ends_with("##"));
    escaped += util::has(special, c) || starts_command ? fmt::format("&#{};", static_cast<int>(c)) : std::string(1, c);
  }
  return escaped;
}

std::string word_as_text(const std::string& word) {
  // A full stop before a letter makes a link, and so may a hyphen before a digit.
  static const util::Regex ordinary(R"(^(?:[+-]?\d+(?:[.,–]\d+)*%?|(?:[A-Za-z0-9']|[^\x00-\x7F]|-(?=[A-Za-z]))+)$)");
  // Alone, these mean nothing to Markdown.
  if (word.find_first_not_of(".,;?!()") == std::string::npos || util::is_one_of(word, {":", "="})) return word;
  const size_t start = word.size() > 1 && word.starts_with('(') ? 1 : 0;
  const size_t end = word.find_last_not_of(".,;:?!)") + 1;
  if (end <= start) return markdown_code(word);
  const std::string core = word.substr(start, end - start);
  return word.substr(0, start) + (ordinary.search(core) ? core : markdown_code(core)) + word.substr(end);
}

}  // namespace

std::string escape_markup(std::string_view text) {
  // XML has no way to write these two.
  const std::string writable =
      util::replace_all(util::replace_all(util::printable(text), "\uFFFE", "\\ufffe"), "\uFFFF", "\\uffff");
  return with_references(writable, "&<>\"'@");
}

std::string markdown_code(std::string_view text) {
  // Markdown is still read between inline tags, and "www." would start a link.
  const std::string inert = with_references(util::excerpt(util::one_line(text, 200), 600), "&<>\"'@\\`*_~[]|$#:");
  return "<code>" + util::replace_all(inert, "www.", "www&#46;") + "</code>";
}

std::string markdown_block(std::string_view text, std::string_view language) {
  return fmt::format("<pre{}>\n{}{}</pre>\n", language.empty() ? "" : fmt::format(" lang=\"{}\"", language),
                     escape_markup(text), text.ends_with('\n') ? "" : "\n");
}

std::string markdown_text(std::string_view text) {
  constexpr size_t k_most_bytes_of_prose = 700;
  const util::Strings spans =
      util::split(util::one_line(util::excerpt(text, k_most_bytes_of_prose), k_most_bytes_of_prose), '`');
  std::string result;
  for (size_t i = 0; i < spans.size(); ++i) {
    result +=
        i % 2 == 1 ? markdown_code(spans[i]) : util::join(util::map(util::split(spans[i], ' '), word_as_text), " ");
  }
  // "1." at the start of a line would open a list.
  const size_t stop = result.find_first_not_of("0123456789");
  if (stop > 0 && stop < result.size() && util::is_one_of(result.substr(stop, 2), {". ", ") ", ".", ")"}))
    result.replace(stop, 1, with_references(result.substr(stop, 1), ".)"));
  return result;
}

}  // namespace datacharter::report
