#include <nlohmann/json.hpp>

#include "config_file.hpp"
#include "datacharter/author/data_tests.hpp"
#include "datacharter/engine/engine.hpp"
#include "datacharter/model/vendor.hpp"
#include "datacharter/util/hash.hpp"
#include "datacharter/util/version.hpp"
#include "datacharter/workspace/workspace.hpp"
#include "routes.hpp"

namespace datacharter::serve {

namespace {

Json suites_json(const workspace::Workspace& workspace) {
  Json json = {{"suites", Json::array()}, {"tasks", Json::array()}};
  for (const workspace::Suite& suite : workspace.suites) {
    json["suites"].push_back({{"name", suite.name}, {"ref", suite.ref}, {"cases", suite.cases.size()}});
    for (const workspace::Case& eval_case : suite.cases) {
      json["tasks"].push_back({{"id", eval_case.id},
                               {"suite", suite.name},
                               {"question", eval_case.question},
                               {"class", eval_case.writes ? "write" : "read"},
                               {"tags", eval_case.tags}});
    }
  }
  json["guides"] = report::array_of(workspace.guides, &workspace::Guide::name);
  json["data_tests"] = report::array_of(workspace.charter.tests, &workspace::DataTest::name);
  return json;
}

/// Differs once a file that defines the workspace has changed.
std::string revision_of(const Call& call) {
  const auto stamped = [](const auto& file) { return file + util::file_stamp(file); };
  return util::hash(util::map(workspace::definition_files(call.root()), stamped));
}

/// Loaded again only when a file has changed.
std::string tasks_of(const Call& call) {
  Service& service = call.service;
  const std::scoped_lock lock(service.tasks_mutex);
  const std::string stamp = revision_of(call);
  if (stamp != service.tasks_stamp) {
    service.tasks = util::dump(suites_json(loaded(call, [&] { return workspace::load_workspace(call.root()); })));
    service.tasks_stamp = stamp;
  }
  return service.tasks;
}

/// Empty when the server was given no way to reach one.
std::string agent_kind(const run::Request& base) {
  if (!base.replay.empty()) return "recording";
  if (!base.agent.command_or_url.empty()) return "outside";
  return base.local || std::ranges::any_of(model::vendors(), &model::Vendor::is_configured) ? "built-in" : "";
}

Json autorun_json(const Call& call) {
  const Autorun::State state = call.service.autorun.state();
  return {{"on", state.on},
          {"interval", state.interval},
          {"pending", state.pending},
          {"seconds_to_wait", state.seconds_to_wait},
          {"run", report::or_null(state.run)},
          {"failure", call.sees_evidence() ? report::or_null(state.failure) : Json()}};
}

net::Outgoing get_availability(const Call& call) {
  // Taken first, so that a change from now on is never hidden behind it.
  const std::string revision = revision_of(call);
  const std::string agent = agent_kind(call.service.base);
  std::string reason;
  if (agent.empty()) {
    reason =
        "no agent is configured. Set OPENAI_API_KEY, OPENAI_BASE_URL or another provider's key, or give --local, "
        "--agent or --replay, and start the server again.";
  }
  try {
    tasks_of(call);
  } catch (const Rejection& rejection) {
    reason = rejection.what();
  }
  return json_reply({{"available", reason.empty()},
                     {"reason", report::or_null(reason)},
                     {"agent", report::or_null(agent)},
                     {"workspace", std::filesystem::canonical(call.root() / ".").filename().string()},
                     {"revision", revision},
                     {"version", util::version()},
                     {"scope", name_of(call.scope)},
                     {"editing", call.service.editing && call.scope == Scope::admin},
                     {"autorun", autorun_json(call)}});
}

Json config_json(const workspace::Settings& settings) {
  return {{"samples", settings.samples},
          {"judge", settings.judge},
          {"compare_guides", settings.compare_guides},
          {"compare_docs", settings.compare_docs},
          {"ablate", settings.ablate},
          {"stop_early", settings.stop_early},
          {"threshold", report::or_null(settings.threshold)},
          {"autorun", settings.autorun},
          {"autorun_interval", settings.autorun_interval}};
}

net::Outgoing get_config(const Call& call) {
  workspace::Settings settings = loaded(call, [&] { return read_settings(call.root()); });
  settings.judge = settings.judge || call.service.base.flags.contains("judge_model");
  return json_reply(config_json(settings));
}

net::Outgoing put_config(const Call& call) {
  require_editing(call);
  const Json defaults = config_json({});
  const Json fields = fields_of(call.request, util::map(defaults.items(), [](const auto& item) { return item.key(); }));
  std::map<std::string, std::optional<std::string>> values;
  for (const auto& [key, value] : fields.items()) values[key] = scalar_field(fields, key);
  change_settings(call.root(), values);
  call.service.autorun.note_settings();
  return get_config(call);
}

/// `error` is why the test could not run.
Json test_json(const author::TestResult& result, const std::string& error) {
  Json rows = Json::array();
  for (size_t row = 0; row < result.rows.row_count(); ++row) {
    Json& cells = rows.emplace_back(Json::array());
    for (size_t column = 0; column < result.rows.columns.size(); ++column)
      cells.push_back(result.rows.at(row, column) ? Json(result.rows.text(row, column)) : Json());
  }
  return {{"name", result.test->name},
          {"type", result.test->type},
          {"relation", result.test->relation},
          {"passed", result.failure.empty() && error.empty()},
          {"error", report::or_null(error)},
          {"failure", report::or_null(result.failure)},
          {"columns", report::array_of(result.rows.columns, &record::Column::name)},
          {"rows", std::move(rows)}};
}

/// Each runs alone, so that one which cannot run hides no other.
net::Outgoing post_data_tests(const Call& call) {
  const util::Strings names = names_field(fields_of(call.request, {"names"}), "names", 1000);
  return loaded(call, [&] {
    const workspace::Charter charter = workspace::load_charter_alone(call.root());
    workspace::Diagnostics diagnostics;
    const auto data = engine::open_raw_data(charter, call.root(), diagnostics);
    diagnostics.throw_if_errors();
    Json tests = Json::array();
    for (const auto& name : names.empty() ? util::map(charter.tests, &workspace::DataTest::name) : names) {
      try {
        tests.push_back(test_json(author::run_data_tests(charter, *data, {name}).at(0), ""));
      } catch (const workspace::Invalid& invalid) {
        tests.push_back(test_json({&*std::ranges::find(charter.tests, name, &workspace::DataTest::name)},
                                  report::Redactor(call.root()).redact(invalid.what())));
      }
    }
    return json_reply({{"tests", std::move(tests)}});
  });
}

net::Outgoing get_tables(const Call& call) {
  return loaded(call, [&] {
    const workspace::Workspace workspace{.root = call.root(), .charter = workspace::load_charter_alone(call.root())};
    const auto data = engine::open_dataset(workspace);
    return json_reply({{"tables", util::map(data->catalog().relations(), &sql::Relation::sql_name)}});
  });
}

}  // namespace

std::vector<Route> workspace_routes() {
  using enum Scope;
  return {
      {"GET", "/availability", read, get_availability},
      {"GET", "/config", read, get_config},
      {"GET", "/tasks", read, [](const Call& call) { return net::Outgoing{200, "application/json", tasks_of(call)}; }},
      {"PUT", "/config", admin, put_config},
      {"POST", "/data-tests", admin, post_data_tests},
      {"GET", "/tables", admin, get_tables},
  };
}

}  // namespace datacharter::serve
