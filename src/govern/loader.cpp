#include "datacharter/govern/loader.hpp"

#include "datacharter/duck/dialect.hpp"
#include "datacharter/govern/dbt_rules.hpp"
#include "datacharter/govern/detection.hpp"
#include "datacharter/govern/rules.hpp"
#include "datacharter/govern/view_rules.hpp"
#include "datacharter/source/scratch_folder.hpp"
#include "datacharter/source/source_readers.hpp"
#include "datacharter/sql/guard.hpp"
#include "datacharter/sql/sql_text.hpp"
#include "datacharter/util/activity.hpp"
#include "datacharter/util/hash.hpp"
#include "datacharter/worker/worker.hpp"

namespace datacharter::govern {

namespace fs = std::filesystem;
using workspace::Diagnostics;
using workspace::Source;

namespace {

std::string visible_rows(const sql::Relation& relation) {
  return fmt::format("{} AS {}{}{}", relation.raw, sql::quote_name(relation.table),
                     relation.row_filter.empty() ? "" : " WHERE ", relation.row_filter);
}

/// An ENUM lists every value of its column, those of withheld rows too, so the agent is told that it is text.
void govern_type(const sql::Relation& relation, sql::ColumnInfo& column) {
  const bool withholds_rows = !relation.row_filter.empty() || relation.policy.aggregate_only;
  if (!column.masked && !(withholds_rows && util::contains(column.type, "ENUM("))) return;
  column.is_ordered_enum = !column.masked && !relation.policy.aggregate_only && column.type.starts_with("ENUM(") &&
                           column.type.ends_with(')');
  column.type = "VARCHAR";
}

bool is_shown_view(const sql::Relation& relation) {
  return relation.exposed && !relation.definition.empty();
}

/// Hides a view that does not run, or that runs too slowly to be searched for personal data.
void examine(source::Sources& sources, sql::Relation& relation, Diagnostics& diagnostics) {
  const auto hide = [&](const std::string& why) {
    relation.exposed = false;
    diagnostics.notice(relation.source->where,
                       fmt::format("the view '{}' is hidden, because {}", relation.name(), why));
  };
  if (!relation.fault.empty()) return hide("it does not run: " + relation.fault);
  try {
    if (relation.is_view) sources.enter(relation.source);
    mask_personal_columns(sources, relation);
  } catch (const duck::TimedOut&) {
    hide("it is too slow to search for personal data. To show it, set agent_access: {tables: {NAME: true}}");
  } catch (const duck::SqlError& error) {
    const std::string reason = source::safe_reason(error, *relation.source);
    if (relation.is_view && !sources.is_down(*relation.source)) return hide("it does not run: " + reason);
    diagnostics.error(relation.source->where, fmt::format("cannot read '{}': {}", relation.name(), reason));
  }
}

/// A rule that names a column means each that has the name in the file.
void mask_repeats(const source::SourceNotes& notes, sql::Relation& relation) {
  for (const auto& [name, first_name] : notes.repeats) {
    sql::ColumnInfo& column = *std::ranges::find(relation.columns, name, &sql::ColumnInfo::name);
    const sql::ColumnInfo& first = *std::ranges::find(relation.columns, first_name, &sql::ColumnInfo::name);
    if (column.set_by_charter || column.masked || !first.masked) continue;
    column.masked = true;
    column.personal = first.personal;
  }
}

}  // namespace

void fail_to_load(const sql::Relation& relation, const duck::SqlError& error) {
  const std::string message = relation.source->where.say(
      fmt::format("cannot load '{}': {}", relation.name(), source::safe_reason(error, *relation.source)));
  if (error.kind() == duck::SqlError::Kind::memory) throw sql::Outage(message);
  throw Error(message);
}

Loader::Loader(const workspace::Charter& charter, const fs::path& root, Diagnostics& diagnostics)
    : m_root(root), m_sources(charter, root, diagnostics) {
  std::vector<sql::Relation> relations;
  util::Strings inputs = {charter.rules_hash};
  for (const Source& source : charter.sources)
    std::ranges::copy(m_sources.relations_of(source), std::back_inserter(relations));
  apply_dbt_project(charter, relations, diagnostics);
  for (size_t first = 0; const Source& source : charter.sources) {
    const size_t count = m_sources.relations_of(source).size();
    apply_source_rules(source, std::span(relations).subspan(std::exchange(first, first + count), count), diagnostics);
    inputs.push_back(util::hash(m_sources.opened(source).content));
  }
  m_all_inputs = util::hash(inputs);
  apply_policies(charter, relations, diagnostics);
  for (sql::Relation& relation : relations) {
    const util::Activity activity("looking for personal data in " + relation.name(), &relation - relations.data(),
                                  relations.size());
    if (relation.exposed) {
      examine(m_sources, relation, diagnostics);
    } else {
      // A view may show what a hidden table holds.
      mask_personal_names(relation);
    }
    mask_repeats(m_sources.opened(*relation.source).notes, relation);
  }
  if (std::ranges::any_of(relations, is_shown_view) && std::ranges::any_of(relations, &sql::Relation::is_protected))
    withhold_revealing_views(relations, m_sources.macros(), m_dialect, diagnostics);
  for (sql::Relation& relation : relations) {
    for (sql::ColumnInfo& column : relation.columns) govern_type(relation, column);
  }
  m_files_tell_all = std::ranges::none_of(relations, [](const sql::Relation& one) {
    return one.source->is_remote() || sql::may_vary(one.row_filter) || sql::may_vary(one.definition) ||
           sql::reads_files(one.definition);
  });
  m_all = sql::Catalog(std::move(relations));
  for (const sql::Relation& relation : m_all.relations()) {
    if (!relation.row_filter.empty()) check_row_filter(relation, diagnostics);
  }
  m_sources.save_scans();
}

// The charter's SQL runs here, where files can be read, so it is held to the agent's own limits.
void Loader::provide_reads(const std::string& sql, const sql::Relation* near) {
  const auto find = [&](const util::Strings& path) {
    const sql::Relation* sibling = near && path.size() == 1 ? m_all.find({near->source->name, path[0]}) : nullptr;
    return sibling ? sibling : m_all.find(path);
  };
  const sql::Query query = sql::guard(m_dialect.parse(sql), m_dialect, m_all, find);
  m_sources.enter(near ? near->source : nullptr);
  for (const auto& [node, use] : query.reads) m_sources.publish(*use.relation, use.alias);
}

void Loader::check_row_filter(const sql::Relation& relation, Diagnostics& diagnostics) {
  const auto& rules = relation.source->row_filters;
  const auto rule = std::ranges::find_if(rules, [&](const auto& one) { return relation.answers_to(one.table); });
  const auto report = [&](std::string_view what, const std::string& message) {
    diagnostics.error(rule->where, fmt::format("the row filter of '{}' {}: {}", relation.name(), what,
                                               message.substr(0, message.find('\n'))));
  };
  try {
    provide_reads("SELECT 1 WHERE " + relation.row_filter, &relation);
    const std::string count = "SELECT count(*) FROM " + visible_rows(relation);
    if (relation.source->is_remote()) {
      m_connection.query("DESCRIBE " + count);
    } else {
      m_sources.opened(*relation.source).scans->text(m_all_inputs + count, [&] {
        return m_connection.column(count).empty() ? "" : "runs";
      });
    }
  } catch (const duck::SqlError& error) {
    report("fails", source::safe_reason(error, *relation.source));
  } catch (const sql::Refusal& refusal) {
    report("cannot be used", refusal.what());
  }
}

std::string Loader::condition(const std::string& sql, const sql::Relation& relation) {
  std::string bracketed = "(" + sql + "\n)";
  provide_reads("SELECT " + bracketed, &relation);
  return bracketed;
}

record::Table Loader::read(const std::string& sql) {
  try {
    return m_connection.query(sql);
  } catch (const duck::SqlError& error) {
    throw Error(error.without_values());
  }
}

void Loader::check_binds(const std::string& sql) {
  provide_reads(sql, nullptr);
  m_connection.query("DESCRIBE " + sql);
}

/// A filtered ENUM keeps its order, but only the values of visible rows.
std::string Loader::stored_type(const sql::Relation& relation, const sql::ColumnInfo& column) {
  if (!column.is_ordered_enum) return column.type;
  const util::Strings values =
      m_connection.column(fmt::format("SELECT * FROM (SELECT DISTINCT {} AS v FROM {}) WHERE v IS NOT NULL ORDER BY v",
                                      sql::quote_name(column.name), visible_rows(relation)));
  return values.empty() ? column.type : fmt::format("ENUM({})", util::join(util::map(values, sql::quote_text)));
}

void Loader::load(const sql::Relation& relation, const std::function<void(const Governed&)>& store) {
  try {
    if (!relation.row_filter.empty()) {
      provide_reads("SELECT 1 WHERE " + relation.row_filter, &relation);
    } else if (!relation.definition.empty()) {
      m_sources.enter(relation.source);
    }
    util::Strings definitions;
    util::Strings values;
    for (const sql::ColumnInfo& column : relation.columns) {
      const std::string type = stored_type(relation, column);
      definitions.push_back(
          fmt::format("{} {}{}", sql::quote_name(column.name), type, sql::collate_clause(column.collation)));
      values.push_back(column.masked ? sql::quote_text(sql::k_mask)
                                     : fmt::format("CAST({} AS {})", sql::quote_name(column.name), type));
    }
    store({util::join(definitions), fmt::format("SELECT {} FROM {}", util::join(values), visible_rows(relation))});
  } catch (const duck::SqlError& error) {
    m_sources.require_unchanged(*relation.source);
    fail_to_load(relation, error);
  }
  if (relation.row_filter.empty() && relation.definition.empty()) return m_sources.require_unchanged(*relation.source);
  m_sources.require_unchanged();
}

void Loader::copy(const sql::Relation& relation, duck::Connection& target) {
  load(relation, [&](const Governed& table) {
    target.execute(fmt::format("CREATE OR REPLACE TABLE {} ({})", sql::quote_path(relation.home()), table.columns));
    m_connection.copy(table.select, target, relation.home());
  });
}

std::optional<fs::path> Loader::cache_entry(const sql::Relation& relation) {
  const source::Sources::Opened& opened = m_sources.opened(*relation.source);
  const bool stands_alone = relation.row_filter.empty() && relation.definition.empty();
  if (opened.bytes < source::k_large_source_bytes || (!stands_alone && !m_files_tell_all)) return std::nullopt;
  util::Strings inputs = {stands_alone ? util::hash(opened.content) : m_all_inputs, visible_rows(relation)};
  for (const sql::ColumnInfo& column : relation.columns)
    inputs.insert(inputs.end(), {column.name, column.masked ? "masked" : column.type + column.collation});
  return m_sources.cache().entry(inputs, ".duckdb");
}

// DuckDB fills the gaps of a file with whatever its memory held, which here may be a masked value. So while anything is
// withheld, the file is written by a process that has seen only the governed rows.
void Loader::write_file(const sql::Relation& relation, const std::string& file) {
  const auto withholds = [](const sql::Relation& one) { return one.is_protected() || !one.exposed; };
  std::optional<worker::Worker> writer;
  std::optional<duck::Connection> apart;
  if (std::ranges::any_of(relations(), withholds))
    apart.emplace(writer.emplace(worker::Worker::Options{source::spill_folder(m_root)}).connect());
  duck::Connection& target = apart ? *apart : m_connection;
  if (apart) duck::use_all_cores(*apart);
  // Queries would spend a quarter of their time in unpacking these, to save a few bytes a number.
  target.execute("SET disabled_compression_methods = 'alp,alprd'");
  load(relation, [&](const Governed& table) {
    target.execute(fmt::format(
        R"(DETACH DATABASE IF EXISTS "new.entry"; ATTACH {} AS "new.entry" (TYPE duckdb, STORAGE_VERSION 'latest'); CREATE TABLE "new.entry".main.governed ({}))",
        sql::quote_text(file), table.columns));
    apart ? m_connection.copy(table.select, target, {"new.entry", "main", "governed"})
          : target.execute(R"(INSERT INTO "new.entry".main.governed )" + table.select);
    target.execute(R"(CHECKPOINT "new.entry"; DETACH "new.entry")");
  });
}

}  // namespace datacharter::govern
