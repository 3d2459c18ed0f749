#include "datacharter/data/source_readers.hpp"

#include "datacharter/data/sql_text.hpp"

namespace datacharter::data {

std::string file_list(const util::Strings& files) {
  return util::contains(files.at(0), "://") ? quote_list(files) : quote_files(files);
}

std::string SourceReading::file_list() const {
  return data::file_list(files);
}

const std::string& SourceReading::only_file() const {
  if (files.size() > 1) throw Error("it matches {} files, and a database is one file.", files.size());
  return files[0];
}

void SourceReading::notice(const std::string& message) const {
  diagnostics.notice(source.where, fmt::format("{}: {}", source.written_path, message));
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

}  // namespace datacharter::data
