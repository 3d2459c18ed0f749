#include "datacharter/source/source_readers.hpp"

#include "datacharter/sql/sql_text.hpp"
#include "datacharter/util/unicode.hpp"

namespace datacharter::source {

std::string file_list(const util::Strings& files) {
  return util::contains(files.at(0), "://") ? sql::quote_list(files) : sql::quote_files(files);
}

std::optional<record::Table> DirectRows::head(const util::Strings& columns, size_t value_bytes,
                                              const duck::Limits& limits) const {
  record::Table table;
  std::vector<size_t> cells;
  for (const auto& name : columns) {
    const auto place = places.find(name);
    if (place == places.end()) return std::nullopt;
    cells.push_back(place->second);
    table.columns.push_back({name});
  }
  size_t bytes = 0;
  for (const auto rows = open(); table.row_count() < limits.rows && !table.capped && rows->next();) {
    for (const size_t cell : cells)
      bytes += sizeof(record::Cell) +
               table.cells.emplace_back(util::excerpt(rows->cell(cell).value_or(""), value_bytes))->size();
    table.capped = bytes >= limits.bytes;
  }
  return table;
}

std::string SourceReading::file_list() const {
  return source::file_list(files);
}

const std::string& SourceReading::only_file() const {
  if (files.size() > 1) throw Error("it matches {} files, and a database is one file.", files.size());
  return files[0];
}

void SourceReading::notice(const std::string& message) const {
  diagnostics.notice(source.where, fmt::format("{}: {}", source.written_path, message));
}

std::string safe_reason(const duck::SqlError& error, const workspace::Source& source) {
  using enum duck::SqlError::Kind;
  std::string reason =
      util::has(std::array{http, memory, damage, file}, error.kind()) ? error.what() : error.without_values();
  const std::string_view message = error.what();
  if (const std::string label = error.label() + " Error: "; message.starts_with(label + std::string(k_server_says)))
    reason = message.substr(label.size());
  reason = source.redacted(reason);
  return reason.substr(0, reason.find('\n'));
}

void check_width(size_t columns) {
  constexpr size_t k_max_columns = 10'000;
  if (columns > k_max_columns)
    throw Error("a table has {}, and the limit is {}.", util::count_of(columns, "column"),
                util::with_commas(k_max_columns));
}

void check_table_count(size_t tables) {
  if (tables > workspace::k_max_tables)
    throw Error("there are {}, and the limit is {}.", util::count_of(tables, "table"),
                util::with_commas(workspace::k_max_tables));
}

bool is_compressed(const std::string& path) {
  const std::string name = util::lower(util::contains(path, "://") ? path.substr(0, path.find('?')) : path);
  return name.ends_with(".gz") || name.ends_with(".zst");
}

}  // namespace datacharter::source
