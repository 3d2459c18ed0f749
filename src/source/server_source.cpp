#include <map>

#include "datacharter/source/remote.hpp"
#include "datacharter/source/source_readers.hpp"
#include "datacharter/sql/sql_text.hpp"
#include "datacharter/util/random.hpp"
#include "datacharter/util/regex.hpp"

namespace datacharter::source {

using workspace::SourceType;

namespace {

/// A query that starts when its first row is wanted. DuckDB opens all of a statement's readers before it reads any.
class ServerRows : public duck::RowReader {
public:
  ServerRows(client::Client& server, std::string sql) : m_server(server), m_sql(std::move(sql)) {}

  bool next() override {
    try {
      if (!m_rows) m_rows = m_server.stream(m_sql, std::nullopt);
      return m_rows->next();
    } catch (const client::ServerError& error) {
      throw Error("{}{}", k_server_says, error.without_values());
    }
  }
  std::optional<std::string_view> cell(size_t column) override { return m_rows->cell(column); }

private:
  client::Client& m_server;
  std::string m_sql;
  std::unique_ptr<client::Rows> m_rows;
};

/// DuckDB's decimals have a fixed scale and at most 38 digits, so any other is a DOUBLE.
std::string decimal_type(const std::string& declared) {
  static const util::Regex digits(R"(\((\d+),(\d+)\))");
  const auto parts = digits.search(declared);
  const bool fits = parts && std::stoi((*parts)[1]) <= 38 && std::stoi((*parts)[2]) <= std::stoi((*parts)[1]);
  return fits ? "DECIMAL" + (*parts)[0] : "DOUBLE";
}

std::string type_of_postgres(const std::string& declared) {
  static const std::map<std::string, std::string> types = {{"boolean", "BOOLEAN"},
                                                           {"smallint", "SMALLINT"},
                                                           {"integer", "INTEGER"},
                                                           {"bigint", "BIGINT"},
                                                           {"oid", "UINTEGER"},
                                                           {"real", "FLOAT"},
                                                           {"double precision", "DOUBLE"},
                                                           {"date", "DATE"},
                                                           {"uuid", "UUID"},
                                                           {"bytea", "BLOB"},
                                                           {"json", "JSON"},
                                                           {"jsonb", "JSON"},
                                                           {"time without time zone", "TIME"},
                                                           {"time with time zone", "TIME WITH TIME ZONE"},
                                                           {"timestamp without time zone", "TIMESTAMP"},
                                                           {"timestamp with time zone", "TIMESTAMP WITH TIME ZONE"}};
  if (declared.ends_with("[]")) return type_of_postgres(declared.substr(0, declared.size() - 2)) + "[]";
  if (declared.starts_with("enum(")) return "ENUM" + declared.substr(declared.find('('));
  if (declared == "numeric" || declared.starts_with("numeric(")) return decimal_type(declared);
  std::string name = declared;
  if (const size_t open = name.find('('); open != std::string::npos) name.erase(open, name.find(')') + 1 - open);
  if (name == "interval" || name.starts_with("interval ")) return "INTERVAL";
  return types.contains(name) ? types.at(name) : "VARCHAR";
}

std::string type_of_mysql(const std::string& declared) {
  static const std::map<std::string, std::string> integers = {{"tinyint", "TINYINT"},
                                                              {"smallint", "SMALLINT"},
                                                              {"mediumint", "INTEGER"},
                                                              {"int", "INTEGER"},
                                                              {"bigint", "BIGINT"}};
  static const std::map<std::string, std::string> types = {
      {"year", "INTEGER"}, {"bit", "UBIGINT"}, {"float", "FLOAT"},        {"double", "DOUBLE"},
      {"date", "DATE"},    {"time", "TIME"},   {"datetime", "TIMESTAMP"}, {"timestamp", "TIMESTAMP WITH TIME ZONE"},
      {"json", "JSON"},    {"uuid", "UUID"}};
  const std::string name = declared.substr(0, declared.find_first_of("( "));
  if (integers.contains(name)) return (util::contains(declared, "unsigned") ? "U" : "") + integers.at(name);
  if (name == "decimal") return decimal_type(declared);
  if (declared == "bit(1)") return "BOOLEAN";
  if (name.ends_with("blob") || name.ends_with("binary")) return "BLOB";
  return types.contains(name) ? types.at(name) : "VARCHAR";
}

/// For a server that DuckDB reads only to make a write case's copy.
std::string type_of_other(SourceType server, const std::string& declared) {
  static const util::Regex wrapped(R"(^(?:(?:nullable|lowcardinality)\()*([a-z_0-9]*))");
  const std::string type = util::replace_all(util::lower(declared), ", ", ",");
  const std::string name = wrapped.search(type)->at(1);
  if (util::is_one_of(name, {"decimal", "numeric", "number"}))
    return server == SourceType::sqlite ? "DOUBLE" : decimal_type(type);
  if (util::contains(name, "int") && !util::is_one_of(name, {"interval", "point"})) return "BIGINT";
  if (util::contains_any(name, {"real", "floa", "doub", "money"})) return "DOUBLE";
  if (name.starts_with("bool") || name == "bit") return "BOOLEAN";
  if (server == SourceType::sqlite) return "VARCHAR";
  if (name.starts_with("timestamp") || name.starts_with("datetime")) return "TIMESTAMP";
  return name == "date" ? "DATE" : "VARCHAR";
}

std::string type_in_duckdb(SourceType server, const std::string& declared) {
  if (server == SourceType::mysql) return type_of_mysql(declared);
  return server == SourceType::postgres || server == SourceType::redshift ? type_of_postgres(declared)
                                                                          : type_of_other(server, declared);
}

/// DuckDB's SQL that fetches the result of the server's as text, and gives it the relation's types.
std::string typed_rows(const sql::Relation& relation, const std::string& function, const std::string& select) {
  util::Strings typed;
  for (const sql::ColumnInfo& column : relation.columns) {
    // MySQL's 0000-00-00 stands for no date.
    const bool may_be_zero =
        relation.source->type == SourceType::mysql && (column.type == "DATE" || column.type.starts_with("TIMESTAMP"));
    typed.push_back(fmt::format("{}(c{} AS {}) AS {}", may_be_zero ? "TRY_CAST" : "CAST", typed.size(), column.type,
                                sql::quote_name(column.name)));
  }
  return fmt::format("(SELECT {} FROM {}({}, {}))", util::join(typed), function, sql::quote_text(select), typed.size());
}

std::string select_exactly(const client::ServerTable& table, SourceType server) {
  util::Strings fetched;
  for (const client::ServerColumn& column : table.columns) {
    const std::string type = type_in_duckdb(server, column.base_type);
    std::string& value = fetched.emplace_back(client::quote_path(server, {column.name}));
    // MySQL prints only six digits of a FLOAT. The padding of PostgreSQL's CHAR is no part of its value.
    if (server == SourceType::mysql && type == "FLOAT") value += " + 0e0";
    if (server == SourceType::postgres && column.base_type.starts_with("character(") && type == "VARCHAR")
      value += "::text";
  }
  return fmt::format("SELECT {} FROM {}", util::join(fetched), client::quote_path(server, {table.schema, table.name}));
}

void define_server_rows(duck::Connection& connection, const std::string& function, client::Client& server) {
  connection.define_rows(function,
                         [&server](const std::string& select) { return std::make_unique<ServerRows>(server, select); });
}

/// SQL that the user may not see could read anything.
std::string every_name_in(const client::ServerCatalog& catalog) {
  return util::join(util::map(catalog.tables, &client::ServerTable::name), " ");
}

}  // namespace

std::vector<sql::Relation> server_relations(const workspace::Source& source, const client::ServerCatalog& catalog) {
  check_table_count(catalog.tables.size());
  const bool is_mysql = source.type == SourceType::mysql;
  const std::string chosen =
      is_mysql || source.type == SourceType::postgres ? source.setting(is_mysql ? "database" : "schema") : "";
  std::string usual = chosen.empty() ? "public" : chosen;
  if (source.type != SourceType::postgres && !is_mysql && !catalog.search_path.empty()) usual = catalog.search_path[0];
  const std::string everything = every_name_in(catalog);
  std::vector<sql::Relation> relations;
  for (const client::ServerTable& table : catalog.tables) {
    if (table.columns.empty()) continue;
    const bool in_default_schema = util::same_name(table.schema, usual);
    relations.push_back({.source = &source,
                         .schema = table.schema,
                         .table = table.name,
                         .definition = table.definition.value_or(everything),
                         .is_view = table.is_view,
                         .in_default_schema = in_default_schema,
                         .exposed = table.readable && (chosen.empty() || in_default_schema),
                         .comment = table.comment});
    for (const client::ServerColumn& column : table.columns) {
      relations.back().columns.push_back({.name = column.name,
                                          .type = type_in_duckdb(source.type, column.base_type),
                                          .formula = column.formula,
                                          .in_key = column.in_key,
                                          .comment = column.comment});
    }
  }
  if (std::ranges::none_of(relations, &sql::Relation::exposed))
    throw Error("the user can read no table{}. Check its grants.",
                chosen.empty() ? "" : fmt::format(" in '{}'", chosen));
  return relations;
}

std::vector<sql::Macro> server_macros(client::Client& server, const client::ServerCatalog& catalog) {
  // Only a view can call one.
  if (std::ranges::all_of(catalog.tables, [](const client::ServerTable& one) { return one.definition == ""; }))
    return {};
  std::vector<sql::Macro> macros;
  for (const client::ServerFunction& stored : server.functions()) {
    if (!stored.built_in && stored.body != "")
      macros.push_back({stored.name, stored.body ? *stored.body : every_name_in(catalog)});
  }
  return macros;
}

std::vector<sql::Relation> read_server(const SourceReading& reading, client::Client& server,
                                       std::vector<sql::Macro>& macros) {
  const client::ServerCatalog catalog = server.catalog();
  const std::string function = secret_name(reading.source);
  define_server_rows(reading.connection, function, server);
  std::vector<sql::Relation> relations = server_relations(reading.source, catalog);
  auto relation = relations.begin();
  for (const client::ServerTable& table : catalog.tables) {
    if (table.columns.empty()) continue;
    relation->raw = typed_rows(*relation, function, select_exactly(table, reading.source.type));
    ++relation;
  }
  std::ranges::move(server_macros(server, catalog), std::back_inserter(macros));
  return relations;
}

void copy_from_server(client::Client& server, const std::string& select, const sql::Relation& relation,
                      duck::Connection& target) {
  const std::string function = "rows_" + util::random_token();
  define_server_rows(target, function, server);
  target.execute(fmt::format("CREATE TABLE {} AS FROM {}", sql::quote_path(relation.home()),
                             typed_rows(relation, function, select)));
}

}  // namespace datacharter::source
