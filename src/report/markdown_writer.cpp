#include "markdown_writer.hpp"

#include <fmt/core.h>

#include <array>

#include "datacharter/util/unicode.hpp"
#include "markup.hpp"

namespace datacharter::report {

std::string MarkdownWriter::code(const std::string& text) const {
  return markdown_code(m_redactor.for_sharing(text));
}

std::string MarkdownWriter::text(const std::string& sentence) const {
  return markdown_text(m_redactor.for_sharing(sentence));
}

std::string MarkdownWriter::block(const std::string& text, std::string_view language) const {
  constexpr size_t k_block_bytes = 900;
  // It is cut last, since half of a secret would not be found.
  return markdown_block(util::excerpt(m_redactor.for_sharing(text), k_block_bytes), language) + "\n";
}

std::string MarkdownWriter::names(const util::Strings& all) const {
  constexpr size_t k_names_bytes = 500;
  std::string text;
  size_t shown = 0;
  for (; shown < all.size() && text.size() < k_names_bytes; ++shown) text += (shown > 0 ? ", " : "") + code(all[shown]);
  return shown == all.size() ? text : fmt::format("{} and {} more", text, util::with_commas(all.size() - shown));
}

std::string MarkdownWriter::row(const util::Strings& cells) {
  return "| " + util::join(cells, " | ") + " |\n";
}

std::string MarkdownWriter::folded(const std::string& summary, const std::string& body) {
  return fmt::format("<details><summary>{}</summary>\n\n{}</details>\n\n", summary, body);
}

std::string MarkdownWriter::fit(const std::string& head, const util::Strings& items, size_t bytes,
                                std::string_view what, size_t left_out) {
  if (items.empty()) return "";
  std::string text = head;
  for (const std::string& item : items) {
    if (text.size() + item.size() <= bytes) {
      text += item;
    } else {
      ++left_out;
    }
  }
  if (!text.ends_with("\n\n")) text += "\n";
  if (left_out == 0) return text;
  return text + fmt::format("And {} more {}. The JSON report has them all.\n\n", util::with_commas(left_out), what);
}

std::string emoji_of(record::Verdict verdict) {
  return std::array{"✅", "❌", "⚠️", "➖"}.at(static_cast<size_t>(verdict));
}

}  // namespace datacharter::report
