#pragma once

#include <string>
#include <vector>

#include "datacharter/duck/duck.hpp"
#include "datacharter/sniff/value_shape.hpp"
#include "datacharter/source/scan_cache.hpp"

namespace datacharter::source {

/// Why a column stays text although it seems not to be. No part has a value from the data.
struct TextReason {
  std::string seen;
  std::string fix;  ///< Empty when it is not worth a notice.
  std::string row;  ///< The first that shows it, if only some do.
};

/// How to read a text column as a type that loses nothing.
struct Typing {
  std::string type = "VARCHAR";
  std::string expression;
  sniff::shape::Bits shapes = 0;       ///< Of the column's values; 0 when it has none.
  sniff::shape::Bits interpreted = 0;  ///< Those of spellings for people, such as N/A or $5, that the type reads.
  sniff::shape::Bits assumed = 0;      ///< Those that could be read in another way, for all that the column shows.
  TextReason why_text;
  std::string personal;  ///< The kind of personal data that some value is sure to hold.
  std::string collation;
};

struct TextColumn {
  std::string name;
  std::string expression;
  std::string wanted_type;      ///< Empty when the values are to decide.
  bool is_string = false;       ///< The format has numbers and booleans of its own, and these values are neither.
  std::string own_type;         ///< The type that the format gives it, if that is not text.
  std::string own_expression;   ///< Its values as that type.
  bool has_text_cells = false;  ///< A sheet stores its numbers as text, which a person or a locale spelt.
};

struct TypingHints {
  std::string decimal_mark;      ///< Empty when the values must show it.
  bool commas_likely = false;    ///< Semicolon files come from places that write decimal commas.
  bool has_own_numbers = false;  ///< Some values were stored as numbers, and are spelt with a point.
  std::string date_format;
  bool is_database = false;  ///< Then no option could overrule a reading, so only plain spellings are read.
};

/// For each column, the union of `scan_value` over its values.
using ScannedColumns = std::vector<uint64_t>;

/// A value's shape, and above that the traits of personal data that it is sure to hold. In SQL it is `shape_of`.
uint64_t scan_value(std::string_view value);
/// Adds the SQL functions that scans need.
void define_shape_function(duck::Connection& connection);
/// Has DuckDB scan every row of `from`.
ScannedColumns scan_columns(ScanCache& scans, const std::string& from, const std::vector<TextColumn>& columns);

/// Throws when numbers could be read two ways.
std::vector<Typing> choose_types(ScanCache& scans, const std::string& from, const std::vector<TextColumn>& columns,
                                 const ScannedColumns& scanned, const TypingHints& hints);

}  // namespace datacharter::source
