#include "datacharter/source/remote.hpp"

#include "datacharter/sql/sql_text.hpp"
#include "datacharter/util/hash.hpp"
#include "datacharter/util/process.hpp"
#include "datacharter/util/random.hpp"

namespace datacharter::source {

using workspace::Source;
using workspace::SourceType;

namespace {

void load_extension(duck::Connection& connection, const std::string& name) {
  try {
    return connection.execute("LOAD " + name);
  } catch (const duck::SqlError&) {  // NOLINT(bugprone-empty-catch): it is not installed yet.
  }
  const std::string mirror = util::environment("DATACHARTER_EXTENSIONS");
  try {
    connection.execute(
        fmt::format("INSTALL {0}{1}; LOAD {0}", name, mirror.empty() ? "" : " FROM " + sql::quote_text(mirror)));
  } catch (const duck::SqlError& error) {
    const std::string place = fmt::format("{}/{}/{}.duckdb_extension", duck::engine_version(),
                                          connection.column("FROM pragma_platform()").at(0), name);
    throw Error(
        "DuckDB's extension '{0}' is not installed, and could not be fetched from {1} ({2} error). On a machine with a "
        "network, download https://extensions.duckdb.org/{3}.gz and unpack it as ~/.duckdb/extensions/{3}; or set "
        "DATACHARTER_EXTENSIONS to a mirror's address or folder.",
        name, mirror.empty() ? "DuckDB's server" : "DATACHARTER_EXTENSIONS", error.label(), place);
  }
}

/// Each setting that the source has, as options of CREATE SECRET.
std::string secret_options(const Source& source, const util::Strings& keys) {
  std::string options;
  for (const auto& key : keys) {
    if (source.connection.contains(key)) options += fmt::format(", {} {}", key, sql::quote_text(source.setting(key)));
  }
  return options;
}

void connect_to_web(duck::Connection& connection, const Source& source) {
  load_extension(connection, "httpfs");
  connection.execute("SET GLOBAL enable_server_cert_verification = true");
  if (const std::string trusted = util::environment("SSL_CERT_FILE"); !trusted.empty())
    connection.execute("SET GLOBAL ca_cert_file = " + sql::quote_text(trusted));
  if (source.connection.empty()) return;
  std::string options = secret_options(source, {"key_id", "secret", "session_token", "region"});
  if (std::string endpoint = source.setting("endpoint"); !endpoint.empty()) {
    // MinIO and its like serve a bucket as a path, where Amazon has a host name for each.
    const bool secure = !endpoint.starts_with("http://");
    if (const size_t scheme = endpoint.find("://"); scheme != std::string::npos) endpoint.erase(0, scheme + 3);
    if (endpoint.ends_with('/')) endpoint.pop_back();
    options += fmt::format(", endpoint {}, use_ssl {}, url_style '{}'", sql::quote_text(endpoint), secure,
                           endpoint.ends_with("amazonaws.com") ? "vhost" : "path");
  }
  connection.execute(fmt::format("CREATE SECRET {} (TYPE s3, scope {}{})", secret_name(source),
                                 sql::quote_text(source.path.substr(0, source.path.find_first_of("*?["))), options));
}

}  // namespace

void connect(duck::Connection& connection, const Source& source) {
  if (source.type == SourceType::excel) load_extension(connection, "excel");
  const bool is_on_web = source.is_remote() && !source.is_server();
  if (is_on_web) connect_to_web(connection, source);
  if (is_on_web || source.type == SourceType::parquet) duck::read_ahead(connection);
}

std::string secret_name(const Source& source) {
  static const std::string salt = util::random_token();
  return "remote_" + util::hash({salt, source.name});
}

}  // namespace datacharter::source
