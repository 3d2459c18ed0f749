#include "datacharter/warehouse/warehouse.hpp"

#include "datacharter/govern/dbt_rules.hpp"
#include "datacharter/govern/detection.hpp"
#include "datacharter/govern/rules.hpp"
#include "datacharter/govern/view_rules.hpp"
#include "datacharter/source/source_readers.hpp"
#include "datacharter/sql/lineage.hpp"
#include "datacharter/sql/resolver.hpp"
#include "datacharter/sql/sql_text.hpp"
#include "datacharter/util/unicode.hpp"
#include "dialect_facts.hpp"
#include "function_rules.hpp"

namespace datacharter::warehouse {

using workspace::SourceType;

namespace {

client::ServerCatalog listed_by(client::Client& server, const workspace::Source& source) {
  try {
    return server.catalog();
  } catch (const Error& error) {
    throw Error(
        source.where.say(fmt::format("cannot read the source '{}': {}", source.name, source.redacted(error.what()))));
  }
}

std::string file_of(const workspace::Source& source, const std::filesystem::path& root) {
  if (source.is_server()) return "";
  if (!std::filesystem::is_regular_file(root / source.path))
    throw Error(source.where.say(fmt::format(
        "cannot read {}: no such file. A path starts from the folder of charter.yaml.", source.written_path)));
  return std::filesystem::absolute(root / source.path).string();
}

}  // namespace

Warehouse::Warehouse(const workspace::Charter& charter, const std::filesystem::path& root,
                     workspace::Diagnostics& diagnostics, client::TimeLimit sampling_seconds)
    : m_source(*charter.engine_source()),
      m_file(file_of(m_source, root)),
      m_sampling_seconds(sampling_seconds),
      m_server(m_source, {.file = m_file}) {
  const client::ServerCatalog listed = listed_by(m_server, m_source);
  m_functions = std::make_unique<FunctionRules>(m_server, m_source, std::bind_front(&Warehouse::names_protected, this));
  m_dialect.emplace(
      m_source.type, [this](const sql::Node& call) { return m_functions->allows(call, m_protects); },
      listed.ansi_quotes);
  m_charter_dialect.emplace(m_source.type, [](const sql::Node&) { return true; }, listed.ansi_quotes);

  std::vector<sql::Relation> relations = read_relations(listed);
  const auto is_shown = [](const sql::Relation& one) { return one.exposed; };
  const auto shown = std::ranges::count_if(relations, is_shown);
  govern::apply_dbt_project(charter, relations, diagnostics);
  govern::apply_source_rules(m_source, relations, diagnostics);
  govern::apply_policies(charter, relations, diagnostics);
  if (std::ranges::any_of(relations, &sql::Relation::is_protected)) doubt_outside_views(relations);
  for (sql::Relation& relation : relations) govern::mask_personal_names(relation);
  m_protects = std::ranges::count_if(relations, is_shown) < shown ||
               std::ranges::any_of(relations, &sql::Relation::is_protected);
  if (std::ranges::any_of(relations, &sql::Relation::is_protected) &&
      std::ranges::any_of(relations, [](const sql::Relation& one) { return one.exposed && !one.definition.empty(); }))
    govern::withhold_revealing_views(relations, source::server_macros(m_server, listed), *m_charter_dialect,
                                     diagnostics);

  m_all = sql::Catalog(relations);
  for (sql::Relation& relation : relations) {
    m_examinations[relation.server_path];
    if (!relation.row_filter.empty()) check_row_filter(relation, diagnostics);
  }
  m_all = sql::Catalog(std::move(relations));
}

Warehouse::~Warehouse() = default;

std::vector<sql::Relation> Warehouse::read_relations(const client::ServerCatalog& listed) const {
  std::map<util::Strings, const client::ServerTable*> tables;
  for (const client::ServerTable& table : listed.tables) tables[{table.schema, table.name}] = &table;
  std::vector<sql::Relation> relations;
  try {
    relations = source::server_relations(m_source, listed);
  } catch (const Error& error) {
    throw Error(m_source.where.say(fmt::format("cannot read the source '{}': {}", m_source.name, error.what())));
  }
  for (sql::Relation& relation : relations) {
    const client::ServerTable& table = *tables.at({relation.schema, relation.table});
    const auto first_schema = std::ranges::find_if(
        listed.search_path, [&](const std::string& schema) { return tables.contains({schema, table.name}); });
    relation.server_path = {table.database, table.schema, table.name};
    relation.in_search_path = first_schema != listed.search_path.end() && *first_schema == table.schema;
    relation.raw = client::quote_path(m_source.type, relation.server_path);
    relation.spelling =
        (relation.in_search_path ? "" : m_dialect->spell_name(table.schema) + ".") + m_dialect->spell_name(table.name);
    for (size_t i = 0; i < table.columns.size(); ++i) {
      relation.columns[i].spelling = m_dialect->spell_name(table.columns[i].name);
      relation.columns[i].server_type = table.columns[i].type;
    }
  }
  return relations;
}

bool Warehouse::names_protected(const std::string& sql) const {
  return std::ranges::any_of(m_all.relations(), [&](const sql::Relation& one) {
    return sql::mentions(sql, one.table) && (!one.exposed || examined(one).is_protected());
  });
}

// What the catalog lacks, such as another database's view or the server's statistics, may be made from any table. Only
// the charter's own rules count here, since a warehouse's views often read another database.
void Warehouse::doubt_outside_views(std::vector<sql::Relation>& relations) const {
  const sql::Catalog known(relations);
  std::string guarded;
  for (const sql::Relation& one : relations) guarded += one.is_protected() ? one.table + " " : "";
  for (sql::Relation& view : relations) {
    bool reads_outside = false;
    const auto note = [&](const util::Strings& path) {
      reads_outside = reads_outside || !known.find(path);
      return known.find(path);
    };
    if (view.is_view) sql::trace_view(*m_charter_dialect, view.definition, note);
    if (reads_outside) view.definition = guarded + view.definition;
  }
}

// The masks that names and the charter give have reached the view already, and those from samples have not.
void Warehouse::mask_as_its_tables(sql::Relation& view) const {
  const auto traced = sql::trace_view(*m_charter_dialect, view.definition, [&](const util::Strings& path) {
    const sql::Relation* table = m_all.find(path);
    return table && table->exposed && table->server_path != view.server_path ? &examined(*table) : table;
  });
  for (size_t i = 0; traced && traced->size() == view.columns.size() && i < view.columns.size(); ++i) {
    sql::ColumnInfo& column = view.columns[i];
    if (!(*traced)[i] || column.masked || column.set_by_charter) continue;
    column.masked = true;
    column.personal = sql::k_derived;
  }
}

std::string Warehouse::ungoverned(const std::string& sql) const {
  return sql_to_send(sql::guard(m_charter_dialect->parse(sql), *m_charter_dialect, m_all), *m_charter_dialect,
                     Rules::left_out);
}

std::string Warehouse::condition(const std::string& sql, const sql::Relation& /*relation*/) {
  const std::string start = "SELECT 1 WHERE ";
  return ungoverned(fmt::format("{}({}\n)", start, sql)).substr(start.size());
}

void Warehouse::check_row_filter(sql::Relation& relation, workspace::Diagnostics& diagnostics) {
  try {
    relation.row_filter = condition(relation.row_filter, relation);
    m_server.check(governed_select(relation, *m_dialect));
  } catch (const Error& error) {
    const auto rule =
        std::ranges::find_if(m_source.row_filters, [&](const auto& one) { return relation.answers_to(one.table); });
    diagnostics.error(rule->where, fmt::format("the row filter of '{}' fails: {}", relation.name(),
                                               m_source.redacted(util::one_line(error.what(), 500))));
  }
}

void Warehouse::check_binds(const std::string& sql) {
  m_server.check(ungoverned(sql));
}

void Warehouse::check_for_server(const sql::Query& query) const {
  refuse_disguises(query, *m_dialect, m_source.type);
  // SQLite gives a subquery a rowid of NULL, with no error.
  sql::walk(query.tree.root(), [&](const sql::Node& node) {
    if (m_file.empty() || node.kind != sql::Kind::column ||
        !util::is_one_of(util::lower(node.path.back()), {"rowid", "oid", "_rowid_"}))
      return true;
    const auto is_altered = [](const auto& read) { return read.second.relation->is_altered(); };
    if (std::ranges::any_of(query.reads, is_altered) && sql::Resolution(query).meant_by(node).empty())
      throw sql::Unparsed("A table with a mask or a row filter has no rowid here.");
    return true;
  });
}

record::Table Warehouse::read(const std::string& sql) {
  try {
    return m_server.query(sql);
  } catch (const client::ServerError& error) {
    throw Error(m_source.redacted(error.without_values()));
  }
}

sql::Relation Warehouse::known(const sql::Relation& relation) const {
  Examination& examination = m_examinations.at(relation.server_path);
  const std::scoped_lock lock(examination.mutex);
  return examination.relation ? *examination.relation : relation;
}

const sql::Relation& Warehouse::examined(const sql::Relation& relation) const {
  Examination& examination = m_examinations.at(relation.server_path);
  const std::scoped_lock lock(examination.mutex);
  if (examination.relation) return *examination.relation;
  sql::Relation found = relation;
  try {
    govern::mask_personal_sample(found, [&](const util::Strings& columns, size_t rows, size_t bytes) {
      const auto head = [&](const std::string& name) {
        return fmt::format(fmt::runtime(m_dialect->facts().head), m_dialect->quote_name(name));
      };
      return m_server.query(
          m_dialect->select_at_most(rows, util::join(util::map(columns, head)) + " FROM " + relation.raw),
          {.bytes = bytes, .seconds = m_sampling_seconds});
    });
  } catch (const client::ServerError& error) {
    throw sql::Outage("'{}' could not be searched for personal data: {}{}", relation.name(),
                      m_source.redacted(error.without_values()),
                      error.blames_sql() ? " (to show it unsearched, set agent_access: {tables: {NAME: true}})" : "");
  }
  if (found.is_view) mask_as_its_tables(found);
  return examination.relation.emplace(std::move(found));
}

}  // namespace datacharter::warehouse
