#include "datacharter/util/regex.hpp"
#include "datacharter/util/unicode.hpp"
#include "dbt_manifest.hpp"

namespace datacharter::workspace {

namespace {

bool is_database(const Source& source) {
  return source.type == SourceType::duckdb || source.type >= SourceType::sqlite;
}

/// The database that holds the node's table. Null if a file does, or if that cannot be told.
const Source* source_holding(const DbtNode& node, const Charter& charter) {
  std::vector<const Source*> databases;
  for (const Source& source : charter.sources) {
    if (!is_database(source) && util::same_name(source.name, node.table)) return nullptr;
    if (is_database(source)) databases.push_back(&source);
  }
  if (databases.size() > 1)
    std::erase_if(databases, [&](const Source* one) { return !util::same_name(database_of(*one), node.database); });
  return databases.size() == 1 ? databases[0] : nullptr;
}

// The source's name comes first, which every engine takes, and a write case's copy too.
std::string table_sql(const DbtNode& node, const Charter& charter) {
  static const util::Regex plain(R"(^[A-Za-z_]\w*\z)");
  if (node.is_ephemeral) throw Error("{} is ephemeral, so it has no table.", node.label);
  if (node.is_elsewhere)
    throw Error("{} is in the database {}, which the charter does not read.", node.label, node.database);
  const Source* engine = charter.engine_source();
  const bool ticks =
      engine && util::has(std::array{SourceType::mysql, SourceType::bigquery, SourceType::databricks}, engine->type);
  const std::string mark = ticks ? "`" : "\"";
  const auto quoted = [&](const std::string& name) { return mark + util::replace_all(name, mark, mark + mark) + mark; };
  const Source* source = node.schema.empty() ? nullptr : source_holding(node, charter);
  if (!source) return quoted(node.table);
  // As dbt does, since Snowflake keeps a plain name in capitals.
  const auto spelt = [&](const std::string& name) {
    return source->type == SourceType::snowflake && plain.search(name) ? name : quoted(name);
  };
  return fmt::format("{}.{}.{}", quoted(source->name), spelt(node.schema), spelt(node.table));
}

void resolve_in(std::string& sql, const Location& where, const Charter& charter, Diagnostics& diagnostics) {
  try {
    if (util::contains(sql, "{{")) sql = resolve_refs(sql, charter).sql;
  } catch (const Error& error) {
    diagnostics.error(where, error.what());
  }
}

}  // namespace

const DbtNode& DbtProject::find(std::string_view call) const {
  static const util::Regex parts(R"re(\b(ref|source)\s*\(\s*(?:['"]([^'"]*)['"]\s*,\s*)?['"]([^'"]*)['"]\s*)re"
                                 R"re((?:,\s*(?:v|version)\s*=\s*['"]?([^'"\s,)]*)['"]?\s*)?,?\s*\))re");
  auto found = parts.search(call);
  if (found) found->resize(5);
  if (!found || ((*found)[1] == "source" && (*found)[2].empty()))
    throw Error("write {} as ref('model') or source('source', 'table').", util::one_line(call, 100));
  const bool wants_source = (*found)[1] == "source";
  const std::string& owner = (*found)[2];
  const std::string& version = (*found)[4];
  const auto is_of_kind = [&](const DbtNode& node) { return (node.kind == DbtNode::Kind::source) == wants_source; };
  const DbtNode* meant = nullptr;
  for (const DbtNode& node : std::ranges::equal_range(nodes, (*found)[3], {}, &DbtNode::name)) {
    if (is_of_kind(node) && (owner.empty() || node.owner == owner) &&
        (version.empty() ? node.is_latest : node.version == version) && (!meant || node.is_own))
      meant = &node;
  }
  if (meant) return *meant;
  if (wants_source && !has_manifest) throw Error("{} needs dbt's manifest. Write it with `dbt parse`.", (*found)[0]);
  util::Strings known;
  for (const DbtNode& node : nodes) {
    if (is_of_kind(node)) known.push_back(node.call);
  }
  throw Error("the dbt project has no {}. {}", (*found)[0], util::suggest((*found)[0], known));
}

std::string without_silent_jinja(std::string_view sql) {
  static const util::Regex silent(R"((?s)\{#.*?#\}|\{\{-?\s*config\s*\(.*?\)\s*-?\}\})");
  return silent.replace_all(sql, [](const util::Strings&) { return " "; });
}

ResolvedSql resolve_refs(std::string_view sql, const Charter& charter) {
  static const util::Regex call(R"(\{\{-?\s*((?:ref|source)\s*\([^(){}]*\))\s*-?\}\})");
  ResolvedSql resolved;
  resolved.sql = call.replace_all(sql, [&](const util::Strings& found) {
    if (!charter.dbt) throw Error("{} needs a dbt project. Name it in the charter: dbt_project: PATH", found[1]);
    const DbtNode& node = charter.dbt->find(found[1]);
    std::string table = table_sql(node, charter);
    resolved.calls[table] = "{{ " + node.call + " }}";
    return table;
  });
  return resolved;
}

void resolve_refs(Suite& suite, const Charter& charter, Diagnostics& diagnostics) {
  const auto resolve_ask = [&](Ask& ask) {
    for (Assertion& assertion : ask.expect) {
      std::visit(
          [&](auto& check) {
            if constexpr (requires { check.sql.front().front(); }) {
              for (std::string& sql : check.sql) resolve_in(sql, assertion.where, charter, diagnostics);
            } else if constexpr (requires { check.sql; }) {
              resolve_in(check.sql, assertion.where, charter, diagnostics);
            }
          },
          assertion.detail);
    }
  };
  for (Case& eval_case : suite.cases) {
    resolve_ask(eval_case);
    std::ranges::for_each(eval_case.then, resolve_ask);
    for (std::string* sql : {&eval_case.setup, &eval_case.teardown})
      resolve_in(*sql, eval_case.where, charter, diagnostics);
  }
}

}  // namespace datacharter::workspace
