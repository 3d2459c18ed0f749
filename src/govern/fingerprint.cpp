#include "datacharter/govern/fingerprint.hpp"

#include <atomic>

#include "datacharter/source/source_readers.hpp"
#include "datacharter/sql/sql_text.hpp"
#include "datacharter/util/hash.hpp"
#include "datacharter/util/parallel.hpp"
#include "datacharter/util/resources.hpp"

namespace datacharter::govern {

using workspace::Source;
using workspace::SourceType;

namespace {

// Reading every value of a larger database would hold up the start, so its bytes stand for it.
constexpr uintmax_t k_hashed_by_value = uintmax_t{128} << 20;

void add_schema(const sql::Relation& relation, util::Strings& parts) {
  parts.insert(parts.end(), {relation.name(), relation.definition});
  if (relation.is_view && !relation.source->is_server()) return;
  for (const sql::ColumnInfo& column : relation.columns)
    parts.insert(parts.end(), {column.name, column.type, column.collation});
}

util::Strings remote_parts(const Source& source, Loader& loader) {
  util::Strings parts;
  for (const sql::Relation& relation : loader.sources().relations_of(source)) {
    const sql::Relation* governed = loader.catalog().find(relation.home());
    if (!governed || !governed->exposed) continue;
    add_schema(relation, parts);
    // A server is not made to scan a table that nobody queries.
    if (!source.is_server())
      parts.push_back(loader.sources().connection().column("SELECT count(*) FROM " + relation.raw).at(0));
  }
  return parts;
}

/// Two builds of one database differ in their bytes, and in the order of their rows.
std::string hash_of_values(const Source& source, source::Sources& sources) {
  const auto relations = sources.relations_of(source);
  util::Strings sums(relations.size());
  std::atomic<size_t> next = 0;
  // For a small table, nearly all of the time goes on planning the query, which one core does.
  util::in_parallel(std::min(relations.size(), util::cores()), [&](size_t /*thread*/) {
    duck::Connection connection = sources.connect();
    for (size_t i = next++; i < relations.size(); i = next++) {
      if (relations[i].is_view) continue;
      sums[i] = connection
                    .column(
                        "SELECT sum(hash_of(concat_ws(chr(31), UNPACK("
                        "coalesce('=' || (COLUMNS(*)::VARCHAR COLLATE \"binary\"), ''))))) FROM " +
                        relations[i].raw)
                    .at(0);
    }
  });
  util::Strings parts;
  for (size_t i = 0; i < relations.size(); ++i) {
    add_schema(relations[i], parts);
    if (!relations[i].is_view) parts.push_back(sums[i]);
  }
  if (source.type == SourceType::duckdb && std::ranges::any_of(sources.relations_of(source), &sql::Relation::is_view))
    parts.push_back(
        util::hash(sources.connection().column("SELECT function_name || parameters::VARCHAR || macro_definition FROM "
                                               "duckdb_functions() WHERE NOT internal AND database_name = " +
                                               sql::quote_text(source.name) + " ORDER BY 1")));
  return util::hash(parts);
}

util::Strings file_parts(const Source& source, const source::Sources::Opened& opened) {
  if (source.type != SourceType::parquet && source.type != SourceType::json) return opened.content;
  util::Strings parts;
  for (size_t i = 0; i < opened.files.size(); ++i) {
    parts.push_back(opened.content[i]);
    // A folder such as year=2026 is a column's value.
    std::ranges::copy_if(util::split(opened.files[i], '/'), std::back_inserter(parts),
                         [](const auto& name) { return util::has(name, '='); });
  }
  return parts;
}

util::Strings parts_of(const Source& source, Loader& loader) {
  if (source.is_remote()) return remote_parts(source, loader);
  const source::Sources::Opened& opened = loader.sources().opened(source);
  if ((source.type != SourceType::duckdb && source.type != SourceType::sqlite) || opened.bytes > k_hashed_by_value)
    return file_parts(source, opened);
  return {opened.scans->text("values", [&] { return hash_of_values(source, loader.sources()); })};
}

}  // namespace

std::string fingerprint_of(const workspace::Charter& charter, Loader& loader) {
  std::map<std::string, const Source*> by_name;
  for (const Source& source : charter.sources) by_name[source.name] = &source;
  util::Strings parts;
  for (const auto& [name, source] : by_name) {
    parts.push_back(name);
    try {
      std::ranges::move(parts_of(*source, loader), std::back_inserter(parts));
      std::ranges::copy(loader.sources().opened(*source).viewed_content, std::back_inserter(parts));
      std::ranges::copy(loader.sources().opened(*source).notes.interpreted, std::back_inserter(parts));
    } catch (const duck::SqlError& error) {
      throw Error(source->where.say(
          fmt::format("cannot read {}: {}", source->written_path, source::safe_reason(error, *source))));
    }
  }
  loader.sources().save_scans();
  return "fp-" + util::hash(parts).substr(0, 24);
}

}  // namespace datacharter::govern
