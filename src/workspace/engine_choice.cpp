#include "readers.hpp"

namespace datacharter::workspace {

namespace {

bool may_be_engine(const Source& source) {
  return source.is_server() || source.type == SourceType::sqlite;
}

bool is_only_native(const Source& source) {
  return source.type > SourceType::mysql;
}

void check_native(const Field& file, const Charter& charter, const Source& engine) {
  for (const Source& other : charter.sources) {
    if (&other == &engine) continue;
    file["sources"][other.name].fail(
        fmt::format("SQL runs on '{}', which cannot read the source '{}'. {}", engine.name, other.name,
                    is_only_native(engine) ? "Load it into the warehouse, or give it a workspace of its own."
                                           : "To join several sources, write engine: duckdb."));
  }
  // Only DuckDB gives us the means to count a group's own rows through joins, and to refuse a bare column.
  for (const auto& policy : charter.policies) {
    if (!policy.value.aggregate_only) continue;
    file["policies"][policy.table].fail(
        fmt::format("'aggregates only' and group sizes cannot be enforced on '{}'. Show the agent a view of the "
                    "summaries in place of this table{}.",
                    engine.name, is_only_native(engine) ? "" : ", or write engine: duckdb"));
  }
}

}  // namespace

void read_engine(const Field& file, Charter& charter) {
  const auto& sources = charter.sources;
  const auto native = std::ranges::find_if(sources, is_only_native);
  charter.engine = file["engine"].text();
  if (charter.engine.empty() && native != sources.end()) charter.engine = native->name;
  if (charter.engine.empty() && (sources.size() != 1 || !may_be_engine(sources[0]))) charter.engine = "duckdb";

  const auto named = std::ranges::find(sources, charter.engine, &Source::name);
  if (named != sources.end() && named->type == SourceType::duckdb) charter.engine = "duckdb";
  if (const Source* engine = charter.engine_source()) return check_native(file, charter, *engine);
  if (!charter.engine.empty() && charter.engine != "duckdb") {
    util::Strings choices = {"duckdb"};
    for (const Source& source : sources) {
      if (may_be_engine(source)) choices.push_back(source.name);
    }
    file["engine"].fail(fmt::format(
        "'{}' cannot run SQL. 'engine' must be duckdb, or the name of a source that is a database. Here it can be {}.",
        charter.engine, util::join(choices, " or ")));
  } else if (native != sources.end()) {
    file["engine"].fail(fmt::format("DuckDB cannot read the source '{0}'. Write engine: {0}.", native->name));
  }
}

const Source* Charter::engine_source() const {
  const auto named = std::ranges::find(sources, engine, &Source::name);
  return engine == "duckdb" || named == sources.end() || !may_be_engine(*named) ? nullptr : &*named;
}

void Charter::require_dialect(std::string_view of_what) const {
  if (!engine.empty() || sources.empty()) return;
  throw Error(where.say(fmt::format(
      "say which dialect {0} is in. Add `engine: {1}` to run all SQL on that {2} database, in its own dialect. Add "
      "`engine: duckdb` to copy its tables into DuckDB, and run DuckDB's SQL on them.",
      of_what, sources[0].name, name_of(sources[0].type))));
}

}  // namespace datacharter::workspace
