#include "datacharter/data/sandbox.hpp"

#include "datacharter/data/source_readers.hpp"
#include "datacharter/data/sql_text.hpp"

namespace datacharter::data {

using workspace::Source;
using workspace::SourceType;

namespace {

// More than the cores, so that a few runaway queries do not hold up the rest.
size_t most_leases() {
  return std::thread::hardware_concurrency() + 2;
}

}  // namespace

Sandbox::Sandbox(const std::string& spill_folder) : m_instance(spill_folder), m_owner(m_instance) {}

void Sandbox::seal(const Catalog& catalog, Loader& loader) {
  m_loader = &loader;
  std::map<const Source*, std::vector<const Relation*>> by_source;
  for (const Relation& relation : catalog.relations()) by_source[relation.source].push_back(&relation);

  util::Strings readable;
  for (const auto& [source, relations] : by_source) {
    const bool open =
        source->tables.empty() && std::ranges::none_of(loader.relations(), [own = source](const Relation& relation) {
          return relation.source == own && relation.is_protected();
        });
    if (!open || (source->type != SourceType::parquet && source->type != SourceType::duckdb)) continue;
    const util::Strings& files = loader.files_of(*source);
    // A name that needs escaping is found by listing its folder, which is not allowed in here.
    if (source->type == SourceType::parquet && util::map(files, escape_glob) != files) continue;
    m_in_place.insert(source);
    if (source->type == SourceType::parquet) readable.insert(readable.end(), files.begin(), files.end());
    if (source->type == SourceType::duckdb) m_owner.execute(attach_statement(*source, files[0]));
  }
  m_owner.execute(
      fmt::format("SET allowed_paths = {}; SET enable_external_access = false; SET lock_configuration = true",
                  quote_list(readable)));

  for (const auto& [source, relations] : by_source) {
    if (source->type != SourceType::duckdb || (m_in_place.contains(source) && stays_in_place(*source, relations)))
      continue;
    m_owner.execute(fmt::format("ATTACH ':memory:' AS {}", quote_name(source->name)));
  }
}

/// A view that reads other files cannot run in here, and then its source is copied like a protected one.
bool Sandbox::stays_in_place(const Source& source, const std::vector<const Relation*>& relations) {
  try {
    for (const Relation* relation : relations) {
      if (!relation->definition.empty()) m_owner.execute("DESCRIBE FROM " + relation->raw);
    }
    return true;
  } catch (const SqlError&) {
    m_owner.execute("DETACH " + quote_name(source.name));
    m_in_place.erase(&source);
    return false;
  }
}

void Sandbox::copy(const Relation& relation, Connection& target) {
  const std::scoped_lock loading(m_loading);
  m_loader->copy(relation, target);
}

void Sandbox::create(const Relation& relation) {
  if (!m_in_place.contains(relation.source)) {
    if (!relation.schema.empty())
      m_owner.execute("CREATE SCHEMA IF NOT EXISTS " + quote_path({relation.source->name, relation.schema}));
    m_loader->copy(relation, m_owner);
  } else if (relation.schema.empty()) {
    m_owner.execute(fmt::format("CREATE VIEW {} AS FROM {}", quote_path(relation.home()), relation.raw));
  }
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
    // Not a SqlError any more, so that it stops the run and does not go to the model.
    throw Error(use.relation->source->where.say(
        fmt::format("cannot load '{}': {}", use.relation->name(), error.without_values())));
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
