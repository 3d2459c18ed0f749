#include "datacharter/util/files.hpp"
#include "datacharter/util/process.hpp"
#include "datacharter/util/regex.hpp"
#include "datacharter/workspace/dbt.hpp"
#include "datacharter/workspace/server_keys.hpp"
#include "datacharter/workspace/values.hpp"
#include "datacharter/workspace/variables.hpp"
#include "datacharter/workspace/yaml.hpp"
#include "new_source.hpp"

namespace datacharter::author {

namespace fs = std::filesystem;
using workspace::YamlNode;

namespace {

std::shared_ptr<const YamlNode> load_dbt_yaml(const fs::path& file) {
  workspace::Diagnostics diagnostics;
  auto root = workspace::parse_yaml(util::read_text(file, 8), file.string(), diagnostics);
  diagnostics.throw_if_errors();
  return root;
}

/// A null node when the key is absent.
const YamlNode& child_of(const YamlNode& parent, std::string_view key) {
  static const YamlNode none;
  const auto found = std::ranges::find(parent.children, key, &YamlNode::Child::key);
  return found == parent.children.end() ? none : *found->value;
}

bool is_given(const YamlNode& node) {
  return node.kind != YamlNode::Kind::null && (!node.text.empty() || !node.children.empty());
}

/// Reads dbt's Jinja, as far as profiles use it: constants, `env_var` and filters.
class ProfileTemplates {
public:
  explicit ProfileTemplates(const fs::path& workspace) : m_variables(workspace) {}

  static bool is_template(std::string_view text) { return util::contains_any(text, {"{{", "{%", "{#"}); }

  /// With `${NAME}` for each `env_var`, so that the charter follows the environment as dbt does. Nothing for other
  /// Jinja.
  std::optional<std::string> rewritten(std::string_view text) {
    static const util::Regex braces(R"((?s)\{\{-?\s*(.*?)\s*-?\}\})");
    const std::string outside = braces.replace_all(text, [](const util::Strings&) { return " "; });
    if (is_template(outside) || util::contains(outside, "${")) return std::nullopt;
    bool is_known = true;
    const std::string done = braces.replace_all(text, [&](const util::Strings& found) {
      const auto value = expression(found[1]);
      is_known = is_known && value;
      return value.value_or("");
    });
    return is_known ? std::optional(done) : std::nullopt;
  }

  /// Nothing when a variable is not set.
  std::optional<std::string> expanded(const std::optional<std::string>& written) {
    try {
      util::Strings used;
      return written ? std::optional(m_variables.expand(*written, used)) : std::nullopt;
    } catch (const Error&) {
      return std::nullopt;
    }
  }

  /// For a setting that the charter cannot leave to the environment.
  std::string value_now(const YamlNode& parent, const std::string& key) {
    const YamlNode& node = child_of(parent, key);
    if (node.kind != YamlNode::Kind::scalar) return "";
    if (!is_template(node.text)) return node.text;
    const auto written = rewritten(node.text);
    if (!written) throw Error("dbt's '{}' has Jinja other than env_var(), which cannot be read here.", key);
    util::Strings used;
    return m_variables.expand(*written, used);
  }

private:
  std::optional<std::string> expression(const std::string& text) {
    static const util::Regex form(
        R"re(^(?:env_var\(\s*['"](\w+)['"]\s*(?:(,)\s*(?:default\s*=\s*)?(?|'([^'\\}]*)'|"([^"\\}]*)"|(\w+))\s*)?\))re"
        R"re(|(?|'([^'\\$]*)'|"([^"\\$]*)"|(\d+|[tT]rue|[fF]alse)))((?:\s*\|\s*\w+)*)\z)re");
    auto parts = form.search(text);
    if (!parts) return std::nullopt;
    parts->resize(6);
    const std::string& name = (*parts)[1];
    const bool has_default = !(*parts)[2].empty();
    const std::string fallback = util::same_name((*parts)[3], "none") ? "" : (*parts)[3];
    std::optional<std::string> value =
        name.empty() ? (*parts)[4] : "${" + name + (has_default ? ":-" + fallback : "") + "}";
    for (const std::string& written : util::split((*parts)[5], '|')) {
      const std::string_view filter = util::trim(written);
      if (util::is_one_of(filter, {"", "as_number", "as_bool", "as_text", "as_native", "int", "string"})) continue;
      // These change the value, which the charter cannot do.
      value = expanded(value);
      if (!value || name.starts_with("DBT_ENV_SECRET") || !util::is_one_of(filter, {"lower", "upper", "trim"}))
        return std::nullopt;
      if (filter == "trim") value = std::string(util::trim(*value));
      if (filter == "lower") value = util::lower(*value);
      if (filter == "upper")
        std::ranges::transform(*value, value->begin(), [](unsigned char c) { return std::toupper(c); });
    }
    return value;
  }

  workspace::Variables m_variables;
};

/// One of a profile's outputs, as it becomes a source.
class ProfileTarget {
public:
  ProfileTarget(const YamlNode& output, ProfileTemplates& templates, NewSource& source)
      : m_output(output), m_templates(templates), m_source(source) {}

  bool has(const std::string& key) const { return is_given(child_of(m_output, key)); }
  std::string value(const std::string& key) const { return m_templates.value_now(m_output, key); }
  bool is_on(const std::string& key, bool usual = false) const {
    return workspace::as_boolean(value(key)).value_or(usual);
  }
  void set(const std::string& key, const std::string& constant) { m_source.connection.emplace_back(key, constant); }

  /// From the first of dbt's keys that is there, which are ours unless they are given.
  bool copy(const std::string& key, const util::Strings& theirs = {}) {
    const util::Strings keys = theirs.empty() ? util::Strings{key} : theirs;
    const auto found = std::ranges::find_if(keys, [&](const std::string& one) { return has(one); });
    if (found == keys.end()) return false;
    const std::string& text = child_of(m_output, *found).text;
    const std::string holds = fmt::format("the profile's {}", *found);
    const auto written = m_templates.rewritten(text);
    if (!ProfileTemplates::is_template(text) && (workspace::is_credential(key) || !written)) {
      m_source.add_secret(key, holds, text);
    } else if (workspace::is_credential(key) || !written || util::contains(*written, "${DBT_ENV_SECRET")) {
      copy_secret(key, holds, written);
    } else {
      set(key, *written);
    }
    return true;
  }

  void ask_for(const std::string& key, const std::string& holds) { m_source.add_secret(key, holds, std::nullopt); }

  /// Says so when the target has a setting that bears on signing in, or on what is read.
  void lacks(const util::Strings& keys) {
    for (const std::string& key : keys) {
      if (has(key)) m_source.notices.push_back(fmt::format("the charter has no place for the profile's {}.", key));
    }
  }

  /// False, with a notice, when the target signs in by another method than these.
  bool signs_in_by(const std::string& key, std::initializer_list<std::string_view> methods) {
    const std::string method = util::lower(value(key));
    if (method.empty() || util::is_one_of(method, methods)) return true;
    m_source.notices.push_back(fmt::format("datacharter cannot sign in with the profile's {}: {}.", key, method));
    return false;
  }

private:
  void copy_secret(const std::string& key, const std::string& holds, const std::optional<std::string>& written) {
    static const util::Regex one_variable(R"(^\$\{(\w+)(:-[^}]*)?\}\z)");
    const auto now = m_templates.expanded(written);
    const auto variable = one_variable.search(written.value_or(""));
    if (!variable) return m_source.add_secret(key, holds, now);
    const std::string& name = (*variable)[1];
    const bool is_set = m_templates.expanded("${" + name + "}").has_value();
    if (!is_set && now == "") return;
    // Its default is a secret too.
    m_source.credentials.emplace_back(key, "${" + name + "}");
    if (!is_set) m_source.variables.push_back({name, holds});
    if (!is_set && now) m_source.lent[name] = *now;
  }

  const YamlNode& m_output;
  ProfileTemplates& m_templates;
  NewSource& m_source;
};

// `schema` is left out, since it would hide the schemas that dbt makes beside the target's.
void from_postgres(ProfileTarget& target) {
  for (const char* key : {"host", "port", "user"}) target.copy(key);
  target.copy("database", {"dbname", "database"});
  if (target.value("sslmode") != "allow") target.copy("sslmode");
  if (target.signs_in_by("method", {"database"})) {
    target.copy("password", {"password", "pass"});
  } else {
    target.ask_for("password", "the user's password");
  }
  target.lacks({"role", "sslcert", "sslkey", "sslrootcert"});
}

void from_mysql(ProfileTarget& target) {
  target.copy("host", {"server", "host"});
  target.copy("port");
  target.copy("database", {"schema", "database"});
  target.copy("user", {"username", "user", "UID"});
  target.copy("password", {"password", "PWD"});
  if (target.is_on("ssl_disabled")) target.set("sslmode", "disable");
  target.lacks({"unix_socket"});
}

void from_snowflake(ProfileTarget& target) {
  for (const char* key : {"account", "user", "database", "schema", "warehouse", "role", "host", "port"})
    target.copy(key);
  if (target.value("protocol") == "http") target.set("sslmode", "disable");
  if (target.has("private_key_path") || target.has("private_key")) {
    if (target.has("private_key_path")) target.ask_for("private_key", "the text of the profile's private_key_path");
    if (!target.has("private_key_path")) target.copy("private_key");
    target.copy("private_key_password", {"private_key_passphrase"});
  } else if (target.has("oauth_client_id")) {
    target.ask_for("token", "an OAuth access token, where the profile has a refresh token");
  } else if (!target.signs_in_by("authenticator", {"snowflake", "oauth"})) {
    target.ask_for("password", "a password or a programmatic access token");
  } else if (!target.copy("token")) {
    target.copy("password");
  }
  target.lacks({"proxy_host"});
}

void from_bigquery(ProfileTarget& target) {
  target.copy("project", {"project", "database"});
  target.copy("dataset", {"dataset", "schema"});
  target.copy("location");
  target.copy("max_bytes_billed", {"maximum_bytes_billed"});
  target.signs_in_by("method", {"oauth", "service-account", "service-account-json"});
  if (target.value("method").starts_with("service-account"))
    target.ask_for("service_account_key", "the JSON text of the profile's key");
  target.lacks({"impersonate_service_account", "execution_project"});
}

void from_databricks(ProfileTarget& target) {
  for (const char* key : {"host", "http_path", "schema"}) target.copy(key);
  if (!target.copy("catalog", {"catalog", "database"})) target.set("catalog", "hive_metastore");
  if (target.copy("token")) return;
  if (target.copy("client_secret")) {
    target.copy("client_id");
  } else {
    target.ask_for("token", "a personal access token");
  }
}

void from_trino(ProfileTarget& target) {
  for (const char* key : {"host", "port", "user", "schema"}) target.copy(key);
  target.copy("catalog", {"database", "catalog"});
  if (util::is_one_of(target.value("method"), {"", "none"}) && target.value("http_scheme") != "https")
    target.set("sslmode", "disable");
  if (!target.signs_in_by("method", {"none", "ldap", "jwt"})) return target.ask_for("token", "a JWT");
  if (target.value("method") == "ldap") target.copy("password");
  if (target.value("method") == "jwt") target.copy("token", {"jwt_token"});
  target.lacks({"impersonation_user", "roles", "cert"});
}

void from_sqlserver(ProfileTarget& target) {
  target.copy("host", {"server", "host"});
  for (const char* key : {"port", "database"}) target.copy(key);
  if (!target.copy("user", {"user", "username", "UID"})) target.ask_for("user", "a SQL login");
  if (!target.is_on("encrypt", true)) {
    target.set("sslmode", "prefer");
  } else if (target.is_on("trust_cert") || target.is_on("TrustServerCertificate")) {
    target.set("sslmode", "require");
  }
  if (!target.signs_in_by("authentication", {"sql"}) || !target.copy("password", {"password", "pass", "PWD"}))
    target.ask_for("password", "a SQL login's password");
}

void from_clickhouse(ProfileTarget& target) {
  if (!target.copy("host")) target.set("host", "localhost");
  // We speak HTTP, which has another port than the native protocol.
  if (target.value("driver") != "native" && !util::is_one_of(target.value("port"), {"9000", "9440"}))
    target.copy("port");
  if (!target.copy("database", {"schema"})) target.set("database", "default");
  for (const char* key : {"user", "password"}) target.copy(key);
  if (!target.is_on("secure")) target.set("sslmode", "disable");
  target.lacks({"client_cert"});
}

struct DbtAdapter {
  std::string type;
  void (*read)(ProfileTarget&) = nullptr;  ///< Null for a file.
};

const DbtAdapter& adapter_named(const std::string& name) {
  static const std::map<std::string, DbtAdapter> adapters = {{"duckdb", {"duckdb"}},
                                                             {"sqlite", {"sqlite"}},
                                                             {"postgres", {"postgres", from_postgres}},
                                                             {"redshift", {"redshift", from_postgres}},
                                                             {"mysql", {"mysql", from_mysql}},
                                                             {"mariadb", {"mysql", from_mysql}},
                                                             {"snowflake", {"snowflake", from_snowflake}},
                                                             {"bigquery", {"bigquery", from_bigquery}},
                                                             {"databricks", {"databricks", from_databricks}},
                                                             {"trino", {"trino", from_trino}},
                                                             {"sqlserver", {"mssql", from_sqlserver}},
                                                             {"clickhouse", {"clickhouse", from_clickhouse}}};
  if (adapters.contains(name)) return adapters.at(name);
  throw Error("there is no engine for the adapter '{}'. Name a target of one of these with --target: {}.", name,
              util::join(util::map(adapters, [](const auto& one) { return one.first; })));
}

/// As dbt looks for it, when it is run in the project's folder or in this one.
fs::path find_profiles(const DbtChoice& dbt) {
  const std::string named = dbt.profiles_dir.empty() ? workspace::dbt_variable("PROFILES_DIR") : dbt.profiles_dir;
  const std::vector<fs::path> folders =
      named.empty() ? std::vector<fs::path>{dbt.project, ".", fs::path(util::environment("HOME")) / ".dbt"}
                    : std::vector<fs::path>{named};
  for (const fs::path& folder : folders) {
    if (fs::is_regular_file(folder / "profiles.yml")) return (folder / "profiles.yml").lexically_normal();
  }
  throw Error("there is no profiles.yml in {}. Name its folder with --profiles-dir.",
              named.empty() ? "the project, in this folder or in ~/.dbt" : named);
}

const YamlNode& chosen_among(const YamlNode& all, const std::string& name, const char* what, const fs::path& file) {
  if (is_given(child_of(all, name))) return child_of(all, name);
  throw Error("{}: there is no {} '{}'. {}", file.string(), what, name,
              util::suggest(name, util::map(all.children, &YamlNode::Child::key)));
}

}  // namespace

NewSource source_from_profile(const DbtChoice& dbt, const fs::path& workspace) {
  ProfileTemplates templates(workspace);
  std::string profile_name = workspace::dbt_variable("PROFILE");
  if (profile_name.empty())
    profile_name = templates.value_now(*load_dbt_yaml(dbt.project / "dbt_project.yml"), "profile");
  const fs::path file = find_profiles(dbt);
  const auto profiles = load_dbt_yaml(file);
  const YamlNode& profile = chosen_among(*profiles, profile_name, "profile", file);
  std::string target_name = dbt.target.empty() ? workspace::dbt_variable("TARGET") : dbt.target;
  if (target_name.empty()) target_name = templates.value_now(profile, "target");
  if (target_name.empty()) target_name = "default";
  const YamlNode& output = chosen_among(child_of(profile, "outputs"), target_name, "target", file);

  NewSource source{.variable_stem = profile_name, .dbt_target = target_name};
  ProfileTarget target(output, templates, source);
  source.dbt_adapter = target.value("type");
  source.dbt_schema = templates.expanded(templates.rewritten(child_of(output, "schema").text)).value_or("");
  const DbtAdapter& adapter = adapter_named(source.dbt_adapter);
  source.type = adapter.type;
  if (adapter.read) {
    adapter.read(target);
    return source;
  }
  const std::string path = adapter.type == "duckdb"
                               ? target.value("path")
                               : templates.value_now(child_of(output, "schemas_and_paths"), "main");
  if (path.empty() || util::has(path, ':')) {
    throw Error(
        "{}: the target '{}' keeps its tables in memory or on a service. Name one that has a file with --target.",
        file.string(), target_name);
  }
  source.set_file(path, dbt.project, workspace);
  target.lacks({"attach"});
  return source;
}

}  // namespace datacharter::author
