#pragma once

#include "datacharter/client/client.hpp"
#include "datacharter/duck/duck.hpp"
#include "datacharter/source/scan_cache.hpp"
#include "datacharter/sql/catalog.hpp"
#include "datacharter/workspace/diagnostics.hpp"

namespace datacharter::source {

/// Below this size, other cores and the cache cost more time than they save.
constexpr uintmax_t k_large_source_bytes = uintmax_t{4} << 20;

/// By its name, as DuckDB tells it.
bool is_compressed(const std::string& path);

/// A table's rows without DuckDB, whose planning of a query takes longer than reading a small table does.
struct DirectRows {
  std::function<std::unique_ptr<duck::RowReader>()> open;
  /// By name, the cell of each column whose values DuckDB would print just as they are written.
  std::map<std::string, size_t> places;

  /// The start of each value in the first rows, or nothing if a column has no place.
  std::optional<record::Table> head(const util::Strings& columns, size_t value_bytes, const duck::Limits& limits) const;
};

/// What reading a source has shown, beyond its relations.
struct SourceNotes {
  /// By table, and by column in lower case.
  std::map<std::pair<std::string, std::string>, std::string> why_text;
  /// As in sniff::CsvLayout.
  std::map<std::string, std::string> repeats;
  /// A text for each column, or row, that is not read plainly as it is written. They are part of the fingerprint.
  util::Strings interpreted;
  std::map<std::string, DirectRows> direct_rows;  ///< By table.
};

/// A source whose files were found, and the loader's connection to read it with.
struct SourceReading {
  const workspace::Source& source;
  const util::Strings& files;
  duck::Connection& connection;
  ScanCache& scans;
  workspace::Diagnostics& diagnostics;
  SourceNotes& notes;

  std::string file_list() const;
  /// Throws when the path matches several.
  const std::string& only_file() const;
  void notice(const std::string& message) const;
};

/// Files or addresses as a SQL list, for one of DuckDB's readers.
std::string file_list(const util::Strings& files);
/// Why reading the source's rows failed, on one line, with no value and no secret in it.
std::string safe_reason(const duck::SqlError& error, const workspace::Source& source);
/// Throws for a table too wide to work with.
void check_width(size_t columns);
void check_table_count(size_t tables);
/// From DESCRIBE's rows for a file. Throws if two names differ only by case.
std::vector<sql::ColumnInfo> described_columns(const record::Table& description);

// Each checks that the source is sound and describes its relations, with no rule applied yet.
sql::Relation read_csv(const SourceReading& reading);
sql::Relation read_json(const SourceReading& reading);
sql::Relation read_parquet(const SourceReading& reading);
sql::Relation read_excel(const SourceReading& reading);
std::vector<sql::Relation> read_duckdb(const SourceReading& reading);
std::vector<sql::Relation> read_sqlite(const SourceReading& reading);
/// Reads no table: each is fetched when DuckDB scans it. Adds the server's stored functions to `macros`.
std::vector<sql::Relation> read_server(const SourceReading& reading, client::Client& server,
                                       std::vector<sql::Macro>& macros);
/// The tables that have columns, with DuckDB's nearest types and no `raw`.
std::vector<sql::Relation> server_relations(const workspace::Source& source, const client::ServerCatalog& catalog);
/// The stored functions that its views may call.
std::vector<sql::Macro> server_macros(client::Client& server, const client::ServerCatalog& catalog);
/// Creates the relation's table through `target`, with the rows of the server's SELECT.
void copy_from_server(client::Client& server, const std::string& select, const sql::Relation& relation,
                      duck::Connection& target);
/// Marks a server's error as quoting no value, so that it can be recognised after DuckDB has passed it on.
constexpr std::string_view k_server_says = "the server says: ";

/// Gives a DuckDB view the columns that it now has. Its file lists them as they were when it was made.
void describe_view(duck::Connection& connection, sql::Relation& view, bool may_collate);

/// The statement that makes a duckdb source's file readable under the source's name.
std::string attach_statement(const workspace::Source& source, const std::string& file);

}  // namespace datacharter::source
