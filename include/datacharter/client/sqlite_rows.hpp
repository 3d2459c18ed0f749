#pragma once

#include "datacharter/client/sqlite_connection.hpp"
#include "datacharter/duck/duck.hpp"

namespace datacharter::client {

/// A statement's cells as text that loses nothing, whatever each one's storage class.
class SqliteRows : public duck::RowReader {
public:
  SqliteRows(SqliteConnection file, const std::string& sql);

  struct Column {
    std::string name;
    std::string declared_type;  ///< In lower case.
  };
  std::vector<Column> columns() const;
  /// Whether the SQL is a single statement, which gives rows and writes nothing.
  bool is_one_query() const;

  bool next() override;
  std::optional<std::string_view> cell(size_t column) override;
  /// SQLITE_INTEGER or another storage class. It is to be asked before `cell`.
  int storage(size_t column) const;
  std::string text(size_t column) { return std::string(cell(column).value_or("")); }

private:
  std::string_view spell(double number);
  std::string_view escape(std::string_view bytes);

  SqliteConnection m_file;
  SqliteConnection::Statement m_statement;
  std::string m_spelt;
  bool m_done = false;
  bool m_has_more_sql = false;
};

}  // namespace datacharter::client
