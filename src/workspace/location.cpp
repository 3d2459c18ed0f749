#include "datacharter/util/regex.hpp"
#include "datacharter/util/secrets.hpp"
#include "datacharter/util/unicode.hpp"
#include "datacharter/workspace/server_keys.hpp"
#include "readers.hpp"

namespace datacharter::workspace {

util::Strings ServerKeys::all() const {
  util::Strings keys = required;
  keys.insert(keys.end(), optional.begin(), optional.end());
  return keys;
}

ServerKeys server_keys(SourceType type) {
  // Over HTTP, there is either TLS with a verified certificate or none.
  const util::Strings http = {"disable", "verify-full"};
  switch (type) {
    case SourceType::trino:
      return {{"host", "user", "catalog"}, {"port", "schema", "sslmode", "password", "token"}, http};
    case SourceType::snowflake:
      return {{"account", "user", "database"},
              {"schema", "warehouse", "role", "host", "port", "sslmode", "password", "token", "private_key",
               "private_key_password"},
              http};
    case SourceType::bigquery: return {{"project", "dataset"}, {"location", "max_bytes_billed", "service_account_key"}};
    case SourceType::databricks:
      return {{"host", "http_path", "catalog"}, {"port", "schema", "token", "client_id", "client_secret"}};
    case SourceType::mssql: return {{"host", "database", "user"}, {"port", "sslmode", "password"}};
    case SourceType::clickhouse: return {{"host", "database"}, {"port", "user", "sslmode", "password"}, http};
    default: return {{"database"}, {"host", "port", "user", "schema", "sslmode", "password"}};
  }
}

bool is_credential(const std::string& key) {
  return util::is_one_of(key, {"password", "key_id", "secret", "session_token", "token", "private_key",
                               "private_key_password", "client_secret", "service_account_key"});
}

namespace {

const util::Strings k_bucket_keys = {"key_id", "secret", "session_token", "region", "endpoint"};

void check_setting(SourceType type, const std::string& key, const std::string& value) {
  const bool is_count = util::parse_integer(value).value_or(0) > 0;
  if (key == "port" && !is_count) throw Error("give a port's number, such as 5432.");
  if (key == "max_bytes_billed" && !is_count) throw Error("give a number of bytes, such as 1000000000.");
  if (util::Strings modes = server_keys(type).ssl_modes; key == "sslmode" && !util::has(modes, value)) {
    modes.pop_back();
    throw Error("choose {} or verify-full.", util::join(modes));
  }
}

void read_settings(const Field& section, const util::Strings& keys, Variables& variables, Source& source) {
  static const util::Regex reference(R"(^\$\{\w+\}$)");
  // A stray key may be the rest of a password that was typed in, so it is not quoted back.
  if (section.name() == "credentials" && section.is_map() &&
      !std::ranges::all_of(section.entries(),
                           [&](const Field& entry) { return entry || util::has(keys, entry.name()); })) {
    return section.fail("write each credential as ${NAME}. Inside { }, that needs quotes.");
  }
  if (!section.only_keys(keys)) return;
  for (const Field& entry : section.entries()) {
    const std::string& key = entry.name();
    section.required(key).parsed([&](const std::string& text) {
      if (is_credential(key) && !reference.search(text))
        throw Error(
            "a credential does not belong in the charter. Write ${NAME}, and set NAME in the environment or in .env.");
      util::Strings harmless;
      const bool secret = is_credential(key) || section.name() == "credentials";
      check_setting(source.type, key,
                    source.connection[key] = variables.expand(text, secret ? source.secrets : harmless));
      return true;
    });
  }
}

void check_address(const Field& path, Source& source) {
  static const util::Regex parts(R"(^(\w+://)(?:([^/?]*)@)?([^?]*)(?:\?(.*))?$)");
  const auto address = parts.search(source.path);
  if (!address || !util::is_one_of((*address)[1], {"s3://", "https://", "http://"}))
    return path.fail("a remote path starts with s3://, https:// or http://. Other kinds are not supported.");
  if (source.type == SourceType::duckdb || source.type == SourceType::sqlite)
    return path.fail("a database file must be local. Download it, and name the copy.");
  // A signed address carries its key in the query.
  source.secrets.insert(source.secrets.end(), {(*address)[2], (*address)[4]});
  if (const auto written = parts.search(source.written_path)) source.written_path = (*written)[1] + (*written)[3];
}

void read_path(const Field& path, Variables& variables, Source& source) {
  util::Strings values;
  source.where = path.where();
  source.written_path = path.text();
  source.path =
      path.parsed([&](const std::string& text) { return variables.expand(util::replace_all(text, "\\", "/"), values); })
          .value_or("");
  if (!source.is_remote()) return;
  source.secrets = values;
  check_address(path, source);
}

}  // namespace

void read_location(const Field& entry, Variables& variables, Source& source) {
  if (!source.is_server()) {
    read_path(entry.required("path"), variables, source);
  } else if (entry["path"]) {
    entry["path"].fail("a database server has no 'path'. Give its host, database and user under 'connection'.");
  }
  const ServerKeys server = server_keys(source.type);
  for (const char* section : {"connection", "credentials"}) {
    if (source.is_server() || source.path.starts_with("s3://")) {
      read_settings(entry[section], source.is_server() ? server.all() : k_bucket_keys, variables, source);
    } else if (entry[section]) {
      entry[section].notice(fmt::format("'{}' has no effect on this file.", section));
    }
  }
  if (!source.is_server()) return;
  source.written_path = fmt::format("the source '{}'", source.name);
  util::Strings missing = server.required;
  std::erase_if(missing, [&](const std::string& key) { return entry["connection"][key] || entry["credentials"][key]; });
  if (missing.empty()) return;
  const auto example = [](const std::string& key) { return key + ": …"; };
  entry.fail(fmt::format("name the {}, as in connection: {{{}}}", util::join(missing, " and the "),
                         util::join(util::map(server.required, example))));
}

std::string Source::redacted(std::string message) const {
  return util::Secrets(secrets).redact_message(std::move(message));
}

}  // namespace datacharter::workspace
