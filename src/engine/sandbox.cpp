#include "datacharter/engine/sandbox.hpp"

#include "datacharter/source/remote.hpp"
#include "datacharter/source/scratch_folder.hpp"
#include "datacharter/source/source_readers.hpp"
#include "datacharter/sql/sql_text.hpp"
#include "datacharter/util/resources.hpp"

namespace datacharter::engine {

using workspace::Source;
using workspace::SourceType;

namespace {

// More than the cores, so that a few runaway queries do not hold up the rest. Not many, since a large query uses them
// all.
size_t most_leases() {
  return std::min<size_t>(util::cores() + 2, 8);
}

}  // namespace

struct Sandbox::Session {
  duck::Connection connection;
  size_t tables_visible = 0;
};

/// A worker, and all that is lost when it ends.
struct Sandbox::Process {
  explicit Process(worker::Worker::Options options) : worker(std::move(options)) {}

  worker::Worker worker;
  duck::Connection owner{worker.connect()};  ///< For whoever has the loader.
  std::mutex mutex;                          ///< Held briefly, for the members below.
  std::set<std::pair<const sql::Relation*, std::string>> provided;
  std::vector<std::unique_ptr<Session>> idle;
};

Sandbox::Sandbox(const workspace::Workspace& workspace) : m_workspace(workspace), m_process(start()) {}

std::shared_ptr<Sandbox::Process> Sandbox::start() const {
  return std::make_shared<Process>(
      worker::Worker::Options{source::spill_folder(m_workspace.root), m_workspace.settings.query_timeout});
}

void Sandbox::seal(const sql::Catalog& catalog, govern::Loader& loader) {
  m_loader = &loader;
  m_uses_all_cores = std::ranges::any_of(m_workspace.charter.sources,
                                         [&](const Source& source) { return loader.sources().is_large(source); });
  std::map<const Source*, std::vector<const sql::Relation*>> by_source;
  for (const sql::Relation& relation : catalog.relations()) {
    by_source[relation.source].push_back(&relation);
    if (const auto entry = loader.cache_entry(relation)) m_cached[&relation] = *entry;
  }
  for (const auto& [source, relations] : by_source) {
    if (can_open(*source)) m_in_place.insert(source);
  }
  lock(*m_process);
  for (const auto& [source, relations] : by_source) {
    if (source->type == SourceType::duckdb && m_in_place.contains(source)) copy_unless_views_run(*source, relations);
  }
}

void Sandbox::lock(Process& process) const {
  util::Strings readable;
  for (const Source* source : m_in_place) {
    const util::Strings& files = m_loader->sources().opened(*source).files;
    try {
      source::connect(process.owner, *source);
      if (source->type == SourceType::duckdb) process.owner.execute(source::attach_statement(*source, files[0]));
    } catch (const duck::SqlError& error) {
      throw Error(source->where.say(source->redacted(error.what())));
    }
    if (source->type == SourceType::parquet) readable.insert(readable.end(), files.begin(), files.end());
  }
  for (const auto& [relation, entry] : m_cached)
    readable.insert(readable.end(), {entry.string(), entry.string() + ".wal"});
  if (m_uses_all_cores) duck::use_all_cores(process.owner);
  process.owner.execute(
      fmt::format("SET allowed_paths = {}; SET enable_external_access = false; SET lock_configuration = true",
                  sql::quote_list(readable)));
}

std::shared_ptr<Sandbox::Process> Sandbox::running_process() {
  const std::scoped_lock restarting(m_restarting);
  if (m_process->worker.has_ended()) {
    // It takes the old one's place only once it is locked.
    std::shared_ptr<Process> fresh = start();
    lock(*fresh);
    m_process = std::move(fresh);
  }
  return m_process;
}

bool Sandbox::can_open(const Source& source) const {
  const auto own = std::ranges::equal_range(m_loader->relations(), &source, std::less(), &sql::Relation::source);
  if (source.lists_tables() || std::ranges::any_of(own, &sql::Relation::is_protected)) return false;
  const util::Strings& files = m_loader->sources().opened(source).files;
  // A name that needs escaping is found by listing its folder, which is not allowed in here.
  return source.type == SourceType::duckdb ||
         (source.type == SourceType::parquet && source::file_list(files) == sql::quote_list(files));
}

bool Sandbox::is_in_place(const sql::Relation& relation) const {
  return m_in_place.contains(relation.source) && !relation.is_protected();
}

/// A view that reads other files cannot run in here, and then its source is copied like a protected one.
void Sandbox::copy_unless_views_run(const Source& source, const std::vector<const sql::Relation*>& relations) {
  try {
    for (const sql::Relation* relation : relations) {
      if (!relation->definition.empty()) m_process->owner.execute("DESCRIBE FROM " + relation->raw);
    }
  } catch (const duck::SqlError&) {
    m_process->owner.execute("DETACH " + sql::quote_name(source.name));
    m_in_place.erase(&source);
  }
}

void Sandbox::remove_cached() const {
  std::error_code ignored;
  for (const auto& [relation, entry] : m_cached) std::filesystem::remove(entry, ignored);
}

void Sandbox::with_loader(const std::function<void(govern::Loader&)>& use) {
  const std::scoped_lock loading(m_loading);
  use(*m_loader);
}

void Sandbox::open_cached(const sql::Relation& relation, const std::filesystem::path& entry, duck::Connection& owner) {
  const std::string catalog = sql::quote_name("cached." + entry.stem().string());
  m_loader->sources().cache().provide(
      entry, [&](const std::string& file) { m_loader->write_file(relation, file); },
      [&] {
        owner.execute(fmt::format("ATTACH IF NOT EXISTS {} AS {} (TYPE duckdb, READ_ONLY)",
                                  sql::quote_text(entry.string()), catalog));
      });
  // A group's size is counted by rowid, which a view lacks.
  owner.execute(fmt::format("CREATE {} {} AS FROM {}.main.governed",
                            relation.policy.min_group_size > 0 ? "TABLE" : "VIEW", sql::quote_path(relation.home()),
                            catalog));
}

void Sandbox::create(const sql::Relation& relation, duck::Connection& owner) {
  if (is_in_place(relation) && relation.source->type == SourceType::duckdb) return;
  if (!relation.schema.empty()) owner.execute(source::create_schema(relation.home()));
  if (is_in_place(relation)) {
    owner.execute(source::create_views({relation.home()}, relation.raw));
  } else if (const auto cached = m_cached.find(&relation); cached != m_cached.end()) {
    open_cached(relation, cached->second, owner);
  } else {
    m_loader->copy(relation, owner);
  }
  if (!relation.second_homes().empty())
    owner.execute(source::create_views(relation.second_homes(), sql::quote_path(relation.home())));
}

size_t Sandbox::provide(const sql::RelationUse& use, Process& process) {
  const std::pair key(use.relation, use.alias);
  const auto count_if_provided = [&] {
    const std::scoped_lock guard(process.mutex);
    return process.provided.contains(key) ? process.provided.size() : 0;
  };
  if (const size_t count = count_if_provided()) return count;
  if (!use.alias.empty()) provide({use.relation, ""}, process);

  const std::scoped_lock loading(m_loading);
  if (const size_t count = count_if_provided()) return count;
  try {
    if (use.alias.empty()) {
      create(*use.relation, process.owner);
    } else {
      process.owner.execute(
          fmt::format("CREATE VIEW {} AS FROM {}", sql::quote_name(use.alias), sql::quote_path(use.relation->home())));
    }
  } catch (const duck::SqlError& error) {
    if (error.kind() == duck::SqlError::Kind::damage) remove_cached();
    govern::fail_to_load(*use.relation, error);
  } catch (const worker::WorkerEnded& ended) {
    // The query has not begun, so it cannot be the one that took the memory.
    throw sql::Outage("cannot load '{}': {}", use.relation->name(), ended.what());
  }
  const std::scoped_lock guard(process.mutex);
  process.provided.insert(key);
  return process.provided.size();
}

std::shared_ptr<void> Sandbox::wait_for_place() {
  std::unique_lock leasing(m_leasing);
  m_returned.wait(leasing, [&] { return m_leased < most_leases(); });
  ++m_leased;
  leasing.unlock();
  return {nullptr, [this](void*) {
            const std::scoped_lock returning(m_leasing);
            --m_leased;
            m_returned.notify_one();
          }};
}

Sandbox::Lease::Lease(Sandbox& sandbox)
    : m_sandbox(sandbox), m_place(sandbox.wait_for_place()), m_process(sandbox.running_process()) {
  if (const std::scoped_lock guard(m_process->mutex); !m_process->idle.empty()) {
    m_session = std::move(m_process->idle.back());
    m_process->idle.pop_back();
    return;
  }
  m_session = std::make_unique<Session>(Session{duck::Connection(m_process->worker.connect())});
  m_session->connection.execute("BEGIN TRANSACTION READ ONLY");
}

Sandbox::Lease::~Lease() {
  const std::scoped_lock guard(m_process->mutex);
  if (m_sound) m_process->idle.push_back(std::move(m_session));
}

duck::Connection& Sandbox::Lease::connection() {
  return m_session->connection;
}

void Sandbox::Lease::provide(const sql::Reads& reads) {
  size_t tables = 0;
  for (const auto& [node, use] : reads) tables = std::max(tables, m_sandbox.provide(use, *m_process));
  if (tables <= m_session->tables_visible) return;
  m_session->connection.execute("ROLLBACK; BEGIN TRANSACTION READ ONLY");
  m_session->tables_visible = tables;
}

}  // namespace datacharter::engine
