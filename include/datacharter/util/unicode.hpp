#pragma once

#include "datacharter/util/text.hpp"

namespace datacharter::util {

/// The offset of the first byte that is not UTF-8 text, or npos. A NUL counts, which catches UTF-16.
size_t first_invalid_utf8(std::string_view text);

/// For comparing: NFKC, case folded, each run of white space as one space.
std::string fold(std::string_view text);

/// NFC, in which a letter and its accent are one character.
std::string composed(std::string_view text);

/// At most `bytes` of the text, cut between characters, with "…" when anything was cut.
std::string excerpt(std::string_view text, size_t bytes);

/// Safe for a terminal: control characters other than line feed and tab are spelt out.
std::string printable(std::string_view text);

/// In a terminal's columns.
size_t width_of(std::string_view text);

/// A line for each row, with its cells in columns that stand `gap` apart. A column with nothing in it takes no room.
Strings align(const std::vector<Strings>& rows, size_t gap, size_t (*measure)(std::string_view) = width_of);

/// Printable, on one line, and at most `columns` wide.
std::string one_line(std::string_view text, size_t columns);

/// Lower-case letters and digits of any script, with hyphens between the words.
std::string slug(std::string_view text);

}  // namespace datacharter::util
