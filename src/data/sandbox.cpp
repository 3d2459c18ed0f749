#include "datacharter/data/sandbox.hpp"

#include "datacharter/data/remote.hpp"
#include "datacharter/data/source_readers.hpp"
#include "datacharter/data/sql_text.hpp"

namespace datacharter::data {

using workspace::Source;
using workspace::SourceType;

namespace {

// More than the cores, so that a few runaway queries do not hold up the rest. Not many, since a large query uses them
// all.
size_t most_leases() {
  return std::min(std::thread::hardware_concurrency() + 2, 8U);
}

}  // namespace

Sandbox::Sandbox(const std::string& spill_folder) : m_instance(spill_folder), m_owner(m_instance) {}

void Sandbox::seal(const Catalog& catalog, Loader& loader) {
  m_loader = &loader;
  std::map<const Source*, std::vector<const Relation*>> by_source;
  for (const Relation& relation : catalog.relations()) by_source[relation.source].push_back(&relation);

  util::Strings readable;
  for (const auto& [source, relations] : by_source) {
    if (!can_open(*source, relations)) continue;
    m_in_place.insert(source);
    const util::Strings& files = loader.sources().opened(*source).files;
    try {
      connect(m_owner, *source);
      if (source->type == SourceType::duckdb) m_owner.execute(attach_statement(*source, files[0]));
    } catch (const SqlError& error) {
      throw Error(source->where.say(source->redacted(error.what())));
    }
    if (source->type == SourceType::parquet) readable.insert(readable.end(), files.begin(), files.end());
  }
  for (const Relation& relation : catalog.relations()) {
    const auto entry = loader.cache_entry(relation);
    if (!entry) continue;
    m_cached[&relation] = *entry;
    readable.insert(readable.end(), {entry->string(), entry->string() + ".wal"});
  }
  m_owner.execute(
      fmt::format("SET allowed_paths = {}; SET enable_external_access = false; SET lock_configuration = true",
                  quote_list(readable)));
  for (const auto& [source, relations] : by_source) {
    if (source->type == SourceType::duckdb && m_in_place.contains(source)) copy_unless_views_run(*source, relations);
  }
}

bool Sandbox::can_open(const Source& source, const std::vector<const Relation*>& relations) const {
  // Copying every table that is queried would not do for a warehouse. Its catalog has a name that no query can know.
  if (source.is_server()) return !std::ranges::all_of(relations, &Relation::is_protected);
  const auto own = std::ranges::equal_range(m_loader->relations(), &source, std::less(), &Relation::source);
  if (!source.tables.empty() || std::ranges::any_of(own, &Relation::is_protected)) return false;
  const util::Strings& files = m_loader->sources().opened(source).files;
  // A name that needs escaping is found by listing its folder, which is not allowed in here.
  return source.type == SourceType::duckdb ||
         (source.type == SourceType::parquet && file_list(files) == quote_list(files));
}

bool Sandbox::is_in_place(const Relation& relation) const {
  return m_in_place.contains(relation.source) && !relation.is_protected();
}

/// A view that reads other files cannot run in here, and then its source is copied like a protected one.
void Sandbox::copy_unless_views_run(const Source& source, const std::vector<const Relation*>& relations) {
  try {
    for (const Relation* relation : relations) {
      if (!relation->definition.empty()) m_owner.execute("DESCRIBE FROM " + relation->raw);
    }
  } catch (const SqlError&) {
    m_owner.execute("DETACH " + quote_name(source.name));
    m_in_place.erase(&source);
  }
}

void Sandbox::remove_cached() const {
  std::error_code ignored;
  for (const auto& [relation, entry] : m_cached) std::filesystem::remove(entry, ignored);
}

void Sandbox::with_loader(const std::function<void(Loader&)>& use) {
  const std::scoped_lock loading(m_loading);
  use(*m_loader);
}

void Sandbox::open_cached(const Relation& relation, const std::filesystem::path& entry) {
  const std::string catalog = quote_name("cached." + entry.stem().string());
  m_loader->sources().cache().provide(
      entry, [&](const std::string& file) { m_loader->write_file(relation, file); },
      [&] {
        m_owner.execute(
            fmt::format("ATTACH IF NOT EXISTS {} AS {} (TYPE duckdb, READ_ONLY)", quote_text(entry.string()), catalog));
      });
  // A group's size is counted by rowid, which a view lacks.
  m_owner.execute(fmt::format("CREATE {} {} AS FROM {}.main.governed",
                              relation.policy.min_group_size > 0 ? "TABLE" : "VIEW", quote_path(relation.home()),
                              catalog));
}

void Sandbox::create(const Relation& relation) {
  if (is_in_place(relation) && relation.source->type == SourceType::duckdb) return;
  if (!relation.schema.empty()) m_owner.execute(create_schema(relation.home()));
  if (is_in_place(relation)) {
    m_owner.execute(create_views({relation.home()}, relation.raw));
  } else if (const auto cached = m_cached.find(&relation); cached != m_cached.end()) {
    open_cached(relation, cached->second);
  } else {
    m_loader->copy(relation, m_owner);
  }
  if (!relation.second_homes().empty())
    m_owner.execute(create_views(relation.second_homes(), quote_path(relation.home())));
}

size_t Sandbox::provide(const RelationUse& use) {
  const std::pair key(use.relation, use.alias);
  const auto count_if_provided = [&] {
    const std::scoped_lock lock(m_mutex);
    return m_provided.contains(key) ? m_provided.size() : 0;
  };
  if (const size_t count = count_if_provided()) return count;
  if (!use.alias.empty()) provide({use.relation, ""});

  const std::scoped_lock loading(m_loading);
  if (const size_t count = count_if_provided()) return count;
  try {
    if (use.alias.empty()) {
      create(*use.relation);
    } else {
      m_owner.execute(
          fmt::format("CREATE VIEW {} AS FROM {}", quote_name(use.alias), quote_path(use.relation->home())));
    }
  } catch (const SqlError& error) {
    if (error.is_damage()) remove_cached();
    // Not a SqlError any more, so that it stops the run and does not go to the model.
    throw Error(use.relation->source->where.say(
        fmt::format("cannot load '{}': {}", use.relation->name(), safe_reason(error, *use.relation->source))));
  }
  const std::scoped_lock lock(m_mutex);
  m_provided.insert(key);
  return m_provided.size();
}

Sandbox::Lease::Lease(Sandbox& sandbox) : m_sandbox(sandbox) {
  std::unique_lock lock(sandbox.m_mutex);
  sandbox.m_returned.wait(lock, [&] { return sandbox.m_leased < most_leases(); });
  if (sandbox.m_idle.empty()) {
    m_session = std::make_unique<Session>(Session{Connection(sandbox.m_instance)});
    m_session->connection.execute("BEGIN TRANSACTION READ ONLY");
  } else {
    m_session = std::move(sandbox.m_idle.back());
    sandbox.m_idle.pop_back();
  }
  ++sandbox.m_leased;
}

Sandbox::Lease::~Lease() {
  const std::scoped_lock lock(m_sandbox.m_mutex);
  if (m_sound) m_sandbox.m_idle.push_back(std::move(m_session));
  --m_sandbox.m_leased;
  m_sandbox.m_returned.notify_one();
}

void Sandbox::Lease::provide(const Reads& reads) {
  size_t tables = 0;
  for (const auto& [node, use] : reads) tables = std::max(tables, m_sandbox.provide(use));
  if (tables <= m_session->tables_visible) return;
  m_session->connection.execute("ROLLBACK; BEGIN TRANSACTION READ ONLY");
  m_session->tables_visible = tables;
}

}  // namespace datacharter::data
