#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <set>
#include <vector>

#include "datacharter/workspace/diagnostics.hpp"

namespace datacharter::author {

/// A row of a spreadsheet export, or an object of a JSON list.
struct FileRecord {
  workspace::Location where;
  /// By name in lower case, with hyphens between words. A JSON list has several values; an empty field is left out.
  std::map<std::string, util::Strings> fields;
  bool decimal_comma = false;  ///< Semicolons part the cells, as in locales that write 1,5.
  bool has_stray_quote = false;
  std::set<std::string> in_conflict;  ///< Names that two columns have, whose cells differ.
};

/// Reads CSV, TSV, a JSON list or JSON lines, all as text. The header is the first line whose names `is_header`
/// accepts. Nothing when there is none.
std::vector<FileRecord> read_records(const std::filesystem::path& path, const std::string& encoding,
                                     const std::function<bool(const util::Strings&)>& is_header);

}  // namespace datacharter::author
