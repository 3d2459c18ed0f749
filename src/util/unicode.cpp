#include "datacharter/util/unicode.hpp"

#include <fmt/core.h>
#include <utf8proc.h>

#include <cstdlib>
#include <memory>

namespace datacharter::util {

namespace {

constexpr utf8proc_int32_t k_not_utf8 = -1;

const utf8proc_uint8_t* bytes_of(std::string_view text) {
  return reinterpret_cast<const utf8proc_uint8_t*>(text.data());
}

/// Calls `visit(code point, its bytes)` for each character, until it returns false.
template <typename Visit>
void each_character(std::string_view text, Visit visit) {
  while (!text.empty()) {
    utf8proc_int32_t code = k_not_utf8;
    const auto read = utf8proc_iterate(bytes_of(text), static_cast<utf8proc_ssize_t>(text.size()), &code);
    const size_t length = read > 0 ? read : 1;
    if (!visit(code, text.substr(0, length))) return;
    text.remove_prefix(length);
  }
}

bool is_space(utf8proc_int32_t code) {
  const auto category = utf8proc_category(code);
  return (code >= '\t' && code <= '\r') || code == 0x85 ||
         (category >= UTF8PROC_CATEGORY_ZS && category <= UTF8PROC_CATEGORY_ZP);
}

/// Replaces each run of separators with one `mark`.
template <typename IsSeparator>
std::string collapse(std::string_view text, char mark, IsSeparator is_separator) {
  std::string result;
  each_character(text, [&](utf8proc_int32_t code, std::string_view bytes) {
    if (!is_separator(code)) {
      result += bytes;
    } else if (!result.ends_with(mark)) {
      result += mark;
    }
    return true;
  });
  return result;
}

}  // namespace

size_t first_invalid_utf8(std::string_view text) {
  size_t offset = std::string_view::npos;
  each_character(text, [&](utf8proc_int32_t code, std::string_view bytes) {
    if (code <= 0) offset = bytes.data() - text.data();
    return code > 0;
  });
  return offset;
}

/// Text that is not UTF-8 stays as it is.
static std::string normalised(std::string_view text, int options) {
  utf8proc_uint8_t* mapped = nullptr;
  const auto length = utf8proc_map(bytes_of(text), static_cast<utf8proc_ssize_t>(text.size()), &mapped,
                                   static_cast<utf8proc_option_t>(UTF8PROC_STABLE | UTF8PROC_COMPOSE | options));
  const std::unique_ptr<utf8proc_uint8_t, void (*)(void*)> owner(mapped, std::free);
  return std::string(length < 0 ? text : std::string_view(reinterpret_cast<const char*>(mapped), length));
}

std::string fold(std::string_view text) {
  if (std::ranges::all_of(text, [](char c) { return (c & 0x80) == 0; })) return collapse(lower(text), ' ', is_space);
  return collapse(normalised(text, UTF8PROC_COMPAT | UTF8PROC_CASEFOLD | UTF8PROC_IGNORE), ' ', is_space);
}

std::string composed(std::string_view text) {
  return normalised(text, 0);
}

std::string excerpt(std::string_view text, size_t bytes) {
  if (text.size() <= bytes) return std::string(text);
  while (bytes > 0 && (text[bytes] & 0xC0) == 0x80) --bytes;
  return std::string(text.substr(0, bytes)) + "…";
}

std::string printable(std::string_view text) {
  std::string result;
  each_character(text, [&](utf8proc_int32_t code, std::string_view bytes) {
    const bool reorders = (code >= 0x202A && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
    if (code == k_not_utf8) {
      result += "\uFFFD";
    } else if (reorders || (code != '\n' && code != '\t' && utf8proc_category(code) == UTF8PROC_CATEGORY_CC)) {
      result += fmt::format("\\u{:04x}", code);
    } else {
      result += bytes;
    }
    return true;
  });
  return result;
}

size_t width_of(std::string_view text) {
  size_t width = 0;
  each_character(text, [&](utf8proc_int32_t code, std::string_view /*bytes*/) {
    width += utf8proc_charwidth(code);
    return true;
  });
  return width;
}

Strings align(const std::vector<Strings>& rows, size_t gap, size_t (*measure)(std::string_view)) {
  std::map<size_t, size_t> widths;
  for (const Strings& row : rows) {
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], measure(row[i]));
  }
  return map(rows, [&](const Strings& row) {
    std::string line;
    for (size_t i = 0; i + 1 < row.size(); ++i)
      line += widths[i] == 0 ? "" : row[i] + std::string(widths[i] - measure(row[i]) + gap, ' ');
    return line + row.back();
  });
}

std::string one_line(std::string_view text, size_t columns) {
  const std::string line = printable(collapse(trim(text), ' ', is_space));
  size_t width = 0;
  size_t bytes_before_mark = 0;
  each_character(line, [&](utf8proc_int32_t code, std::string_view bytes) {
    width += utf8proc_charwidth(code);
    if (width < columns) bytes_before_mark += bytes.size();
    return width <= columns;
  });
  return width <= columns ? line : excerpt(line, bytes_before_mark);
}

std::string slug(std::string_view text) {
  std::string result = collapse(fold(text), '-', [](utf8proc_int32_t code) {
    const auto category = utf8proc_category(code);
    return category < UTF8PROC_CATEGORY_LU || category > UTF8PROC_CATEGORY_NO;
  });
  if (result.ends_with('-')) result.pop_back();
  return result.starts_with('-') ? result.substr(1) : result;
}

}  // namespace datacharter::util
