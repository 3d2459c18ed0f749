#include <nlohmann/json.hpp>
#include <openssl/evp.h>

#include "catalog_sql.hpp"
#include "connection.hpp"
#include "datacharter/net/http_client.hpp"
#include "spelling.hpp"
#include "trino_values.hpp"
#include "watchdog.hpp"

namespace datacharter::client {

namespace {

std::string to_base64(const std::string& bytes) {
  std::string text((bytes.size() * 2) + 4, '\0');
  text.resize(static_cast<size_t>(EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data()),
                                                  reinterpret_cast<const unsigned char*>(bytes.data()),
                                                  static_cast<int>(bytes.size()))));
  return text;
}

[[noreturn]] void fail_as_trino_did(const Json& page) {
  const Json& error = util::member(page, "error");
  const std::string& name = util::text_of(error, "errorName");
  const std::string& message = util::text_of(error, "message");
  const Json& stats = util::member(page, "stats");
  if (name == "EXCEEDED_TIME_LIMIT" && stats.value("queuedTimeMillis", 0.0) * 2 > stats.value("elapsedTimeMillis", 0.0))
    throw ServerError(Fault::locked, "the query ran out of time in the server's queue", name);
  if (util::is_one_of(name, {"EXCEEDED_TIME_LIMIT", "EXCEEDED_CPU_LIMIT", "EXCEEDED_SCAN_LIMIT"}))
    throw too_slow_error();
  if (name == "QUERY_QUEUE_FULL") throw ServerError(Fault::too_many_connections, message, name);
  if (util::is_one_of(name, {"PERMISSION_DENIED", "READ_ONLY_VIOLATION"}))
    throw ServerError(Fault::denied, message, name);
  if (util::text_of(error, "errorType") != "USER_ERROR" ||
      util::is_one_of(name, {"USER_CANCELED", "ABANDONED_QUERY", "ADMINISTRATIVELY_KILLED",
                             "ADMINISTRATIVELY_PREEMPTED", "QUERY_REJECTED", "UNKNOWN_TRANSACTION"})) {
    throw ServerError::while_reading(Fault::outage, message, name);
  }
  // Only the parser and the analyser know a place in the text.
  throw ServerError(error.contains("errorLocation") ? Fault::bad_sql : Fault::row_error, message, name);
}

class TrinoClient : public Client {
public:
  TrinoClient(const workspace::Source& source, const Options& options);

  ServerCatalog catalog() override { return read_catalog(*this, trino_catalog_sql()); }
  std::vector<ServerFunction> functions() override;
  std::unique_ptr<Rows> stream(const std::string& sql, TimeLimit seconds) override;
  bool check(const std::string& sql) override {
    query("EXPLAIN (TYPE VALIDATE) " + sql, {.seconds = k_connect_seconds});
    return true;
  }

private:
  class Statement;
  class Query;

  net::Response send(net::Request request, const Deadline& deadline);

  workspace::Source m_source;
  std::string m_origin;
  util::Strings m_headers;
  net::HttpClient m_http;
  TrinoValues m_values;
};

/// The pages of one statement's result.
class TrinoClient::Statement {
public:
  Statement(TrinoClient& client, const std::string& sql, util::Strings headers, const Deadline& deadline,
            bool is_cleanup = false)
      : m_client(client), m_deadline(deadline), m_is_cleanup(is_cleanup) {
    take({net::Url(client.m_origin + "/v1/statement"), std::move(headers), sql});
  }
  Statement(const Statement&) = delete;
  Statement& operator=(const Statement&) = delete;

  ~Statement() {
    try {
      if (m_next) m_client.send({.url = *m_next, .method = "DELETE", .is_cleanup = true}, Deadline(0));
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the server ends a query that nobody polls.
    }
  }

  const Json& page() const { return m_page; }
  const std::string& started_transaction() const { return m_started_transaction; }

  bool advance() {
    if (!m_next) return false;
    take({*m_next});
    return true;
  }

  void finish() {
    while (advance()) {
    }
  }

private:
  void take(net::Request request) {
    request.is_cleanup = m_is_cleanup;
    const net::Response response = m_client.send(std::move(request), m_deadline);
    m_page = util::parse_json(response.body, {.keys = 100'000});
    if (!util::member(m_page, "stats").is_object()) throw ServerError(Fault::outage, "the reply is not one of Trino's");
    if (const std::string id = response.header("x-trino-started-transaction-id"); !id.empty())
      m_started_transaction = id;
    m_next.reset();
    if (m_page.contains("error")) fail_as_trino_did(m_page);
    // Only the path is taken, so that the credentials go to no other host.
    if (const std::string& next = util::text_of(m_page, "nextUri"); !next.empty())
      m_next.emplace(m_client.m_origin + net::Url(next).path());
  }

  TrinoClient& m_client;
  const Deadline& m_deadline;
  bool m_is_cleanup;
  Json m_page;
  std::optional<net::Url> m_next;
  std::string m_started_transaction;
};

class TrinoClient::Query : public Rows {
public:
  Query(TrinoClient& client, TimeLimit seconds) : m_client(client), m_deadline(seconds) {}

  ~Query() override {
    m_statement.reset();
    try {
      if (!m_transaction.empty()) Statement(m_client, "ROLLBACK", {m_transaction}, Deadline(0), true).finish();
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the server ends an idle transaction.
    }
  }

  void start(const std::string& sql) {
    const Deadline connecting(k_connect_seconds);
    Statement begin(m_client, "START TRANSACTION READ ONLY", {"X-Trino-Transaction-Id: NONE"}, connecting);
    begin.finish();
    if (begin.started_transaction().empty())
      throw ServerError(Fault::outage, "the server started no read-only transaction");
    m_transaction = "X-Trino-Transaction-Id: " + begin.started_transaction();
    util::Strings headers = {m_transaction};
    m_deadline = Deadline(m_deadline.seconds());
    if (const TimeLimit seconds = m_deadline.seconds())
      headers.push_back(fmt::format("X-Trino-Session: query_max_run_time={:.0f}ms", *seconds * 1000));
    // With no body, the request would be a GET.
    m_statement.emplace(m_client, sql + '\n', headers, m_deadline);
    while (!m_statement->page().contains("columns") && m_statement->advance()) {
    }
    if (m_statement->page().contains("updateType")) throw not_a_query_error();
    for (const Json& column : util::member(m_statement->page(), "columns"))
      m_columns.push_back(
          m_types.emplace_back(util::member(column, "typeSignature")).column(util::text_of(column, "name")));
  }

  bool next() override {
    for (; m_place >= util::member(m_statement->page(), "data").size(); m_place = 0) {
      if (!m_statement->advance()) return false;
    }
    const Json& rows = util::member(m_statement->page(), "data");
    if (!rows.is_array() || !rows[m_place].is_array() || rows[m_place].size() != m_types.size()) fail_as_misfit();
    m_row = &rows[m_place++];
    return true;
  }

  std::optional<std::string_view> cell(size_t column) override {
    return m_cell = m_client.m_values.spell(m_row->at(column), m_types[column]);
  }

private:
  TrinoClient& m_client;
  Deadline m_deadline;
  std::string m_transaction;  ///< As a header.
  std::optional<Statement> m_statement;
  std::vector<TrinoType> m_types;
  size_t m_place = 0;
  const Json* m_row = nullptr;
  record::Cell m_cell;
};

TrinoClient::TrinoClient(const workspace::Source& source, const Options& options)
    : m_source(source),
      m_origin(http_origin(source, 443, 8080)),
      m_headers{"Content-Type: text/plain; charset=utf-8", "X-Trino-Source: datacharter",
                "X-Trino-Client-Tags: " + options.tag, "X-Trino-Client-Capabilities: PARAMETRIC_DATETIME"} {
  for (const char* key : {"user", "catalog", "schema"}) {
    if (source.connection.contains(key)) m_headers.push_back(fmt::format("X-Trino-{}: {}", key, source.setting(key)));
  }
  if (source.connection.contains("token")) {
    m_headers.push_back("Authorization: Bearer " + source.setting("token"));
  } else if (source.connection.contains("password")) {
    m_headers.push_back("Authorization: Basic " + to_base64(source.setting("user") + ':' + source.setting("password")));
  }
  if (util::contains_any(util::join(m_headers), {"\r", "\n"}))
    throw connection_error(source, Fault::refused_login, "a setting holds a line break");
  if (m_headers.back().starts_with("Authorization") && m_origin.starts_with("http:") &&
      !net::Url(m_origin).is_loopback())
    throw connection_error(source, Fault::unreachable, "a password or a token is sent only over TLS");
  try {
    // Fails for a catalog that is not there, too.
    query("SELECT schema_name FROM information_schema.schemata WHERE false", {.seconds = k_connect_seconds});
  } catch (const ServerError& error) {
    if (error.fault() == Fault::too_many_connections) throw;
    const Fault fault = error.fault() == Fault::too_slow ? Fault::outage : error.fault();
    const bool never_answered = fault == Fault::outage && error.code().empty() && error.fault() != Fault::too_slow;
    if (never_answered) throw connection_error(source, Fault::unreachable, error.what());
    throw connection_error(source, fault < Fault::too_slow ? Fault::refused_login : fault, error.what(), error.code());
  }
}

net::Response TrinoClient::send(net::Request request, const Deadline& deadline) {
  request.headers.insert(request.headers.end(), m_headers.begin(), m_headers.end());
  const auto is_wanted = [&] {
    return !deadline.has_passed(k_grace_seconds) && (request.is_cleanup || !deadline.is_cancelled());
  };
  net::Response response;
  try {
    // The protocol asks for a retry after each of these.
    constexpr int k_most_tries = 100;
    for (int tries = 1; is_wanted(); ++tries) {
      response = m_http.send(request, [&](net::Response&) { return is_wanted(); });
      if (!util::has(std::array{429L, 502L, 503L, 504L}, response.status) || tries == k_most_tries) break;
      std::this_thread::sleep_for(std::chrono::milliseconds(100));
    }
  } catch (const net::TransportError& error) {
    deadline.throw_if_cancelled();
    throw ServerError(Fault::outage, error.what());
  }
  if (response.status / 100 == 2) return response;
  deadline.throw_if_cancelled();
  if (response.status == 0) throw ServerError(Fault::outage, "the server did not answer in time");
  const std::string said = fmt::format("the server answered with HTTP status {}", response.status);
  throw ServerError(response.status == 401 || response.status == 403 ? Fault::refused_login : Fault::outage, said,
                    response.status / 100 == 5 || response.status == 401 || response.status == 403
                        ? std::to_string(response.status)
                        : "");
}

// A function that is stored in a catalog has a qualified name, and is not among these.
std::vector<ServerFunction> TrinoClient::functions() {
  const record::Table listed = query("SHOW FUNCTIONS", {.seconds = k_lock_seconds});
  std::vector<ServerFunction> functions;
  for (size_t row = 0; row < listed.row_count(); ++row) {
    functions.push_back({.name = listed.text(row, 0),
                         .built_in = true,
                         .aggregate = listed.text(row, 3) == "aggregate",
                         .immutable = listed.text(row, 4) == "true"});
  }
  return functions;
}

std::unique_ptr<Rows> TrinoClient::stream(const std::string& sql, TimeLimit seconds) {
  auto query = std::make_unique<Query>(*this, seconds);
  query->start(sql);
  return query;
}

}  // namespace

std::unique_ptr<Client> connect_trino(const workspace::Source& source, const Options& options) {
  return std::make_unique<TrinoClient>(source, options);
}

}  // namespace datacharter::client
