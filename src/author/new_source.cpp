#include "new_source.hpp"

#include <utility>

#include "datacharter/util/error.hpp"
#include "datacharter/util/regex.hpp"
#include "datacharter/util/unicode.hpp"
#include "datacharter/workspace/server_keys.hpp"

namespace datacharter::author {

namespace fs = std::filesystem;

namespace {

std::string percent_decoded(std::string_view text) {
  std::string plain;
  for (size_t i = 0; i < text.size(); ++i) {
    const auto is_hex = [&](size_t at) {
      return at < text.size() && std::isxdigit(static_cast<unsigned char>(text[at])) != 0;
    };
    if (text[i] == '%' && is_hex(i + 1) && is_hex(i + 2)) {
      plain += static_cast<char>(std::stoi(std::string(text.substr(i + 1, 2)), nullptr, 16));
      i += 2;
    } else {
      plain += text[i];
    }
  }
  return plain;
}

/// The settings that the parts of an address stand for.
struct UrlForm {
  std::string type;
  std::string host;
  util::Strings path;
};

const UrlForm& form_of(const std::string& scheme) {
  static const std::map<std::string, UrlForm> forms = {{"postgres", {"postgres", "host", {"database"}}},
                                                       {"postgresql", {"postgres", "host", {"database"}}},
                                                       {"redshift", {"redshift", "host", {"database"}}},
                                                       {"mysql", {"mysql", "host", {"database"}}},
                                                       {"mariadb", {"mysql", "host", {"database"}}},
                                                       {"trino", {"trino", "host", {"catalog", "schema"}}},
                                                       {"snowflake", {"snowflake", "account", {"database", "schema"}}},
                                                       {"bigquery", {"bigquery", "project", {"dataset"}}},
                                                       {"databricks", {"databricks", "host", {"catalog", "schema"}}},
                                                       {"mssql", {"mssql", "host", {"database"}}},
                                                       {"sqlserver", {"mssql", "host", {"database"}}},
                                                       {"clickhouse", {"clickhouse", "host", {"database"}}},
                                                       {"sqlite", {"sqlite"}},
                                                       {"duckdb", {"duckdb"}}};
  if (forms.contains(scheme)) return forms.at(scheme);
  throw Error("--url: there is no engine for {}://. {}", scheme,
              util::suggest(scheme, util::map(forms, [](const auto& form) { return form.first; })));
}

/// No message quotes the address, since any part of one that is misread may be the password.
std::map<std::string, std::string> settings_in(const std::string& rest, const UrlForm& form) {
  static const util::Regex parts(
      R"(^(?:([^:/?]*)(?::(.*))?@)?(?|\[([\w:.]+)\]|([^:/?@]*))(?::(\d+))?(?:/([^?@]*))?(?:\?([^@]*))?\z)");
  auto found = parts.search(rest);
  if (!found)
    throw Error("--url: write it as {}://USER:PASSWORD@HOST:PORT/DATABASE, with any other @ as %40.", form.type);
  found->resize(7);
  // Then the @ is of a password among the settings, whose tail would pass for the host.
  static const util::Regex setting(R"([?;&]\w+=)");
  if (setting.search((*found)[2])) throw Error("--url: write any @, ? or & in its password as %40, %3F or %26.");
  std::map<std::string, std::string> settings = {
      {"user", (*found)[1]}, {"password", (*found)[2]}, {form.host, (*found)[3]}, {"port", (*found)[4]}};
  const util::Strings path = util::split((*found)[5], '/');
  for (size_t i = 0; i < path.size(); ++i) {
    if (i < form.path.size()) settings[form.path[i]] = path[i];
    if (i >= form.path.size() && !path[i].empty())
      throw Error("--url: its path has too many parts. It may name only the {}.", util::join(form.path, " and the "));
  }
  for (const std::string& pair : util::split((*found)[6], '&')) {
    if (const size_t equals = pair.find('='); equals != std::string::npos)
      settings[util::lower(pair.substr(0, equals))] = pair.substr(equals + 1);
  }
  if (form.type == "databricks" && settings["user"] == "token") {
    settings["token"] = std::exchange(settings["password"], "");
    settings["user"].clear();
  }
  std::erase_if(settings, [](const auto& entry) { return entry.second.empty(); });
  for (auto& [key, value] : settings) value = percent_decoded(value);
  return settings;
}

}  // namespace

void NewSource::add_secret(const std::string& key, const std::string& holds, const std::optional<std::string>& value) {
  std::string variable = util::replace_all(util::slug("db " + variable_stem + " " + key), "-", "_");
  std::erase_if(variable, [](unsigned char c) { return c > 127; });
  std::ranges::transform(variable, variable.begin(), [](unsigned char c) { return std::toupper(c); });
  credentials.emplace_back(key, "${" + variable + "}");
  variables.push_back({variable, holds});
  if (value) lent[variable] = *value;
}

void NewSource::set_file(const fs::path& file, const fs::path& base, const fs::path& workspace) {
  if (util::has(file.string(), '\0')) throw Error("the path of the database's file has a NUL character. Remove it.");
  if (util::contains(file.string(), "${")) throw Error("{} has ${{ in its name. Rename it.", file.string());
  std::error_code problem;
  path = file.is_absolute() ? file : fs::proximate(fs::absolute(base / file), fs::absolute(workspace), problem);
  if (problem) throw Error("{}: {}", util::one_line(file.string(), 150), problem.message());
  // A view in a DuckDB file may name its tables by the file's name.
  if (const std::string stem = file.stem(); type == "duckdb" && !util::has(stem, '.')) name = stem;
}

NewSource source_from_url(const std::string& url, const fs::path& workspace) {
  static const util::Regex start(R"(^(?:jdbc:)?([a-zA-Z]+)(?:\+\w+)?://(.*)\z)");
  static const util::Regex reference(R"(^\$\{\w+\}\z)");
  const auto found = start.search(util::trim(url));
  if (!found || found->size() < 3)
    throw Error("--url needs an address, such as postgres://reader@db.example.com/shop.");
  const UrlForm& form = form_of(util::lower((*found)[1]));
  NewSource source{.type = form.type};
  if (form.host.empty()) {
    // As SQLAlchemy has it, three slashes come before a relative path, and four before an absolute one.
    source.set_file(percent_decoded((*found)[2].substr((*found)[2].starts_with('/') ? 1 : 0)), ".", workspace);
    return source;
  }
  auto settings = settings_in((*found)[2], form);
  source.variable_stem = util::text_at(settings, form.path[0]);
  const workspace::ServerKeys keys = workspace::server_keys(workspace::parse_source_type(form.type));
  for (const std::string& key : keys.required) {
    if (!settings.contains(key)) throw Error("--url: the address needs its {}.", key);
  }
  for (const std::string& key : keys.all()) {
    const auto setting = settings.extract(key);
    if (!setting) continue;
    if (reference.search(setting.mapped())) {
      (workspace::is_credential(key) ? source.credentials : source.connection).emplace_back(key, setting.mapped());
    } else if (workspace::is_credential(key) || util::contains(setting.mapped(), "${")) {
      source.add_secret(key, "the address's " + key, setting.mapped());
    } else if (util::contains_any(setting.mapped(), {";", "="})) {
      throw Error(
          "--url: its {} runs on into other settings. Write it as "
          "{}://USER:PASSWORD@HOST:PORT/DATABASE?NAME=VALUE&NAME=VALUE.",
          key, form.type);
    } else {
      source.connection.emplace_back(key, setting.mapped());
    }
  }
  // What follows a secret among the settings may be the rest of it.
  static const util::Regex after_secret(R"((?i)[?&][^=&]*(?:pass|pwd|secret|token|key|jwt|credential)[^=&]*=[^&]*&)");
  if (after_secret.search((*found)[2]) && !settings.empty()) {
    source.notices.emplace_back(
        "the charter has no place for some of the address's settings. If a secret in it has &, write that as %26.");
  } else if (!settings.empty()) {
    source.notices.push_back(fmt::format("the charter has no place for the address's {}.",
                                         util::join(util::map(settings, [](const auto& one) { return one.first; }))));
  }
  return source;
}

}  // namespace datacharter::author
