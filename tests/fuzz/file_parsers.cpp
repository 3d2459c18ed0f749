#include <nlohmann/json.hpp>

#include <fstream>
#include <sstream>

#include "../../src/author/new_source.hpp"
#include "../../src/govern/model_words.hpp"
#include "../../src/serve/suite_text.hpp"
#include "../../src/workspace/dbt_manifest.hpp"
#include "datacharter/author/saved_queries.hpp"
#include "datacharter/draft/protected_text.hpp"
#include "datacharter/intake/archive.hpp"
#include "datacharter/sniff/text_stream.hpp"
#include "datacharter/util/json.hpp"
#include "datacharter/util/regex.hpp"
#include "datacharter/util/unicode.hpp"
#include "datacharter/warehouse/server_dialect.hpp"
#include "datacharter/workspace/dbt_lineage.hpp"
#include "datacharter/workspace/server_keys.hpp"
#include "fuzz/parsers.hpp"
#include "support/zips.hpp"

namespace datacharter::test {

namespace {

/// Without the wait for the disk that `Folder::write` has.
std::filesystem::path scratch_file(const std::string& name, const std::string& content) {
  static const Folder folder;
  std::filesystem::remove(folder.path(name));
  std::ofstream(folder.path(name), std::ios::binary) << content;
  return folder.path(name);
}

void feed_zip(const std::string& bytes) {
  const auto stays_inside = [](const std::string& path) {
    return !path.empty() && !path.starts_with('/') && !util::has(path, '\\') &&
           !util::has(util::split(path, '/'), "..");
  };
  may_refuse([&] {
    const intake::Archive archive = intake::read_archive(scratch_file("a.zip", bytes));
    require(!archive.suites.empty(), "an archive has a suite");
    require(std::ranges::all_of(archive.suites, stays_inside, &intake::Archive::Suite::name) &&
                std::ranges::all_of(archive.other_files, stays_inside),
            "no accepted path climbs out");
  });
}

/// A path on each line. In a zip's own bytes, a change to a name's length only damages it.
void feed_zip_paths(const std::string& text) {
  std::vector<Zipped> files = {{"z.yaml"}};
  for (const std::string& path : util::split(text, '\n')) {
    if (is_text(path) && path.size() < 1000) files.push_back({path});
  }
  feed_zip(zip_of(files));
}

void feed_manifest(const std::string& text) {
  may_refuse([&] {
    const workspace::DbtProject project = workspace::read_dbt_manifest(scratch_file("manifest.json", text)).project;
    require(std::ranges::is_sorted(project.nodes, {}, &workspace::DbtNode::name), "nodes can be looked up by name");
    for (const auto& [node, recipe] : workspace::read_dbt_recipes(project)) {
      require(!recipe.branches.empty(), "a recipe has a branch");
      require(!util::contains_any(util::join(recipe.branches), {"{{", "{%"}), "a recipe has no Jinja");
    }
  });
}

void feed_model(const std::string& code) {
  if (!is_text(code)) return;
  const Json model = {{"resource_type", "model"}, {"name", "a"}, {"raw_code", code}};
  feed_manifest(util::dump(Json{{"nodes", {{"m", model}}}}));
  for (const govern::TableMention& mention : govern::tables_mentioned(code))
    require(mention.follows_from || mention.path.size() > 1, "a bare name is a table only after FROM or JOIN");
  require(govern::with_aliases(code, {}) == std::set<std::string>(), "nothing is made from no column");
  const auto aliases = govern::with_aliases(code, {"e"});
  require(!aliases || govern::with_aliases(code, *aliases) == aliases, "every alias is found");
}

void feed_refs(const std::string& sql) {
  if (!is_text(sql)) return;
  static const workspace::Charter charter = [] {
    workspace::DbtProject project{
        .has_manifest = true,
        .nodes = {{.name = "a", .owner = "p", .schema = "x", .table = "a\"b"},
                  {.name = "b", .version = "1", .is_latest = false, .table = "b_v1"},
                  {.name = "e", .is_ephemeral = true},
                  {.kind = workspace::DbtNode::Kind::source, .name = "t", .owner = "s", .table = "t"}}};
    workspace::name_dbt_nodes(project.nodes);
    return workspace::Charter{.sources = {{.name = "w", .type = workspace::SourceType::postgres}},
                              .dbt = std::make_shared<workspace::DbtProject>(project)};
  }();
  workspace::Suite suite{.cases = {{}}};
  std::string& setup = suite.cases[0].setup;
  setup = sql + " {{ ref('a') }}";
  workspace::Diagnostics diagnostics;
  workspace::resolve_refs(suite, charter, diagnostics);
  if (diagnostics.error_count() > 0) return;
  require(setup.ends_with(R"( "w"."x"."a""b")"), "a call is expanded, whatever comes before it");
  require(setup.starts_with(sql.substr(0, sql.find("{{"))), "other SQL stays as it is");
}

void require_no_plain_secret(const author::NewSource& source) {
  static const util::Regex variable(R"(^\$\{\w+\}\z)");
  for (const auto& [key, value] : source.connection) require(!workspace::is_credential(key), "a secret is kept apart");
  for (const auto& [key, value] : source.credentials)
    require(variable.search(value).has_value(), "a charter names a secret's variable, and never its value");
}

void feed_profile(const std::string& text) {
  static const std::filesystem::path project = scratch_file("dbt_project.yml", "profile: p\n").parent_path();
  scratch_file("profiles.yml", text);
  may_refuse([&] { require_no_plain_secret(author::source_from_profile({project, "", project}, project)); });
}

/// As an address, and then as the middle of a password that nobody has escaped.
void feed_url(const std::string& text) {
  may_refuse([&] { require_no_plain_secret(author::source_from_url(text, ".")); });
  std::string shown;
  try {
    const author::NewSource source = author::source_from_url("postgres://u:hush" + text + "hush@db.invalid/d", ".");
    shown = util::dump(Json::array({source.connection, source.credentials, source.notices}));
  } catch (const Error& refusal) {
    shown = refusal.what();
  }
  require(!util::contains(shown, "hush"), "no part of a password is written or shown");
}

/// As a script and as a query log, which is told to be CSV or JSON by its text.
void feed_saved_queries(const std::string& text) {
  static const Folder folder;
  static const workspace::Workspace workspace = [] {
    folder.write("t.csv", "n,email\n1,a@example.com\n");
    folder.write("charter.yaml", "version: 1\nsources:\n  t: {type: csv, path: t.csv, pii: {t: [email]}}\n");
    return workspace::load_workspace(folder.path());
  }();
  static const auto data = engine::open_dataset(workspace);
  static const warehouse::ServerDialect mysql(workspace::SourceType::mysql, [](const sql::Node&) { return true; });
  for (const char* name : {"saved.sql", "saved.csv"}) {
    const util::Strings paths = {scratch_file(name, text)};
    for (const auto* dialect : std::array<const sql::Dialect*, 2>{&data->dialect(), &mysql}) {
      may_refuse([&] {
        for (const author::SavedQuery& query : author::read_saved_queries(paths, *dialect, workspace.charter)) {
          require(query.count > 0 && !query.sql.empty(), "a saved query was there");
          draft::with_neutral_aliases(query.sql, *data);
        }
      });
    }
  }
}

void feed_encoded(const std::string& bytes) {
  for (const char* encoding : {"", "utf-16", "windows-1252", "shift_jis"}) {
    const auto decoded = [&](size_t piece) {
      std::string text;
      sniff::TextStream stream(std::make_unique<std::istringstream>(bytes), encoding);
      while (stream.read(text, piece)) {
      }
      return text.substr(0, sniff::first_undecoded(text));
    };
    require(decoded(5) == decoded(size_t{1} << 13), "text is the same however it is cut into pieces");
  }
}

void feed_moved_cases(const std::string& text) {
  static const Folder folder;
  may_refuse([&] {
    serve::SuiteText suite(folder.path(), "evals/a.yaml", text);
    const size_t count = suite.parts().size();
    suite.append(suite.take({suite.parts().at(0).loaded.id}));
    require(suite.parts().size() == count, "no case is lost in a move");
    suite.text();
  });
}

constexpr const char* k_manifest_of_models = R"json({"metadata":{"project_name":"p","adapter_type":"duckdb"},
"sources":{"s":{"resource_type":"source","name":"t","source_name":"s","identifier":"\"t\"","columns":{"e":{"name":"e","meta":{"pii":true},"tags":["sensitivity=high"]}}}},
"nodes":{"m":{"resource_type":"model","name":"a","package_name":"p","version":1,"latest_version":1,"path":"marts/a.sql","config":{"materialized":"view","enabled":true},"depends_on":{"nodes":["s"]},"raw_code":"{{ config(a=1) }}{# c #}select e from {{ source('s', 't') }}"},
"u":{"resource_type":"test","name":"u","config":{"severity":"ERROR"},"test_metadata":{"name":"accepted_values","kwargs":{"model":"{{ ref('a') }}","column_name":"e","values":[1,"x"],"quote":false}}},
"r":{"resource_type":"test","test_metadata":{"name":"relationships","kwargs":{"model":"ref('a')","column_name":"e","to":"ref('a', v=1)","field":"e"}}}}})json";

constexpr const char* k_manifest_of_metrics = R"json({"nodes":{"m":{"resource_type":"seed","name":"a"}},
"semantic_models":{"s":{"name":"s","model":"ref('a')","defaults":{"agg_time_dimension":"d"},"entities":[{"name":"o","type":"primary"}],"dimensions":[{"name":"d","expr":"e || 1"}],"measures":[{"name":"n","agg":"sum_boolean","expr":1}]}},
"metrics":{"x":{"name":"x","type":"simple","type_params":{"measure":{"name":"n","fill_nulls_with":0}},"filter":{"where_filters":[{"where_sql_template":"{{ Dimension('o__d') }} = 1"}]}},
"y":{"name":"y","type":"simple","type_params":{"expr":"*","metric_aggregation_params":{"semantic_model":"s","agg":"count"}}}}})json";

std::string profile_of(const std::string& output) {
  return "p:\n  target: \"{{ env_var('NO_TARGET', 'a') }}\"\n  outputs:\n    a: {" + output + "}\n";
}

}  // namespace

std::vector<FuzzedParser> file_parsers() {
  return {
      {"zip",
       feed_zip,
       {zip_of({{"set/evals/a.yaml", "cases: []"}, {"set/evals/b/", "", S_IFDIR}, {".\\c.txt", "c"}}),
        zip_of({{"a.yml", std::string(300, 'a')}})}},
      {"zip-paths",
       feed_zip_paths,
       {"./evals/a.yaml\nevals\\b\\c.YML\nevals/drafts/d.yaml\n__MACOSX/e\nf/.../..g", "a/b.yaml\na/../../c",
        ".//etc/a"}},
      {"dbt-manifest", feed_manifest, {k_manifest_of_models, k_manifest_of_metrics}},
      {"dbt-model",
       feed_model,
       {"with c as (select {{ 'e' if x else f(\"e\") }} g from s.`t`) select * rename (g as h) from c union select 1",
        "select {% if a %} e {%- elif b %} 1 {% endif %} as f from {{ this }} join t, unnest(g) {% if c %} and 1 {% "
        "endif %}"}},
      {"dbt-refs",
       feed_refs,
       {R"(SELECT '{{' FROM {{ ref('p', 'a') }}, {{- ref("b", v=1,) -}} JOIN {{source('s', 't')}}, {{ ref('e') }})"}},
      {"dbt-profile",
       feed_profile,
       {profile_of(R"(type: postgres, host: "db.{{ env_var('NO_HOST', default='A') | lower }}", )"
                   R"(port: "{{ 5432 | as_number }}", password: "{{ env_var('DBT_ENV_SECRET_P', 'x') }}", role: r)"),
        profile_of("type: snowflake, account: a, private_key: '{% x %}', private_key_passphrase: '${k}'"),
        profile_of("type: trino, method: jwt, jwt_token: t, host: &h h, user: *h"),
        profile_of("type: sqlserver, server: s, encrypt: false, PWD: p"),
        profile_of("type: sqlite, schemas_and_paths: {main: a.db}"), profile_of("type: duckdb, path: ../a.duckdb")}},
      {"url",
       feed_url,
       {"postgresql+psycopg://u:p%40/w@[::1]:5432/d?sslmode=disable&x=1", "jdbc:trino://h/c/s?user=u&password=a&b=c",
        "snowflake://u:${P}@a/d/s?warehouse=w;role=r", "databricks://token:t@h/c?http_path=%2Fp", "sqlite:///a%20b.db",
        "duckdb:////a.duckdb", "duckdb://%00${a}", "sqlite:///" + std::string(260, 'a')}},
      {"saved-queries",
       feed_saved_queries,
       {"-- a\nSELECT n AS \"big one\", 1.5 FROM t WHERE n <> 'x;'; /* b */ select `n`, $$;$$ from (from t) mine(a);",
        "Export\r\nid;Query Text;sql\r\n1;\"SELECT \"\"n\"\"\nFROM t\";\r\n",
        R"({"rows": [{"query": ["SELECT 1", 2], "a": {"b": null}}]})", "{\"sql\": \"SELECT 1\"}\n\n{\"sql\": 2}\n"}},
      {"encoded",
       feed_encoded,
       {"\uFEFFa,é\n日本", std::string("\xFF\xFEz\0=\xD8\0\xDEz\0", 10), "\x93\xFA\x96{\x80\x81"}},
      {"moved-cases",
       feed_moved_cases,
       {"# a\ncases:\n  # b\n  - question: |\n      Q\n\n    expected_answer: &a x\n  - {question: R, expected_answer: "
        "y}\nversion: 1\n"}},
  };
}

}  // namespace datacharter::test
