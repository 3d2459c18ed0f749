#include "datacharter/agent/tools.hpp"

#include <nlohmann/json.hpp>

#include "datacharter/agent/docs.hpp"
#include "datacharter/agent/given_result.hpp"
#include "datacharter/agent/prompt.hpp"
#include "datacharter/agent/result_text.hpp"
#include "datacharter/engine/engine.hpp"
#include "datacharter/model/provider.hpp"
#include "datacharter/sql/errors.hpp"
#include "datacharter/sql/metric_sql.hpp"
#include "datacharter/util/json.hpp"
#include "datacharter/util/unicode.hpp"

namespace datacharter::agent {

using record::ToolResult;
using sql::Refusal;
using util::member;

namespace {

constexpr size_t k_tables_a_page = 200;
constexpr size_t k_description_bytes = 64'000;

struct Subject {
  const sql::Catalog& catalog;
  const workspace::Charter& charter;
  const std::vector<workspace::Metric>& metrics;
  const sql::Dialect& dialect;
  const record::Docs& docs;
};

std::string required_text(const Json& arguments, const char* key) {
  const std::string& text = util::text_of(arguments, key);
  if (util::trim(text).empty()) throw Refusal(R"(This tool needs "{0}" as a string: {{"{0}": "..."}})", key);
  return text;
}

std::string list_sources(const Subject& data, const Json& /*arguments*/) {
  const auto describe = [&](const workspace::Source& source) {
    const auto tables = std::ranges::count(data.catalog.relations(), &source, &sql::Relation::source);
    return fmt::format("{}: {}", source.name, util::count_of(tables, "table"));
  };
  return util::excerpt(util::join(util::map(data.charter.sources, describe), "\n"), k_description_bytes);
}

std::string list_tables(const Subject& data, const Json& arguments) {
  const std::string wanted = util::fold(util::text_of(arguments, "contains"));
  util::Strings names = util::map(data.catalog.relations(), &sql::Relation::sql_name);
  std::erase_if(names, [&](const std::string& name) { return !util::contains(util::fold(name), wanted); });
  const Json& offset = member(arguments, "offset");
  const size_t first = offset.is_number_unsigned() ? std::min(offset.get<size_t>(), names.size()) : 0;
  const size_t end = std::min(first + k_tables_a_page, names.size());
  if (first == end) return "No tables match.";
  const std::string page =
      util::join({names.begin() + static_cast<long>(first), names.begin() + static_cast<long>(end)}, "\n");
  return end == names.size() ? page
                             : fmt::format("{}\n({} more. Call again with offset {}, or narrow it with contains.)",
                                           page, names.size() - end, end);
}

std::string describe_table(const Subject& data, const Json& arguments) {
  const std::string name = required_text(arguments, "relation");
  const sql::Relation* relation = data.catalog.find_written(name);
  if (!relation) throw Refusal(data.catalog.explain_unknown(name));
  return util::excerpt(describe_relation(*relation, data.docs), k_description_bytes);
}

std::string list_metrics(const Subject& data, const Json& /*arguments*/) {
  const auto describe = [&](const workspace::Metric& metric) {
    const sql::Relation* relation = data.catalog.find_written(metric.relation);
    const bool is_call = relation && relation->dbt && metric.relation.ends_with(')');
    std::string text = fmt::format("{} = {} FROM {}", metric.name, util::trim(metric.expression),
                                   is_call ? relation->sql_name() : metric.relation);
    if (!metric.dimensions.empty()) text += "; dimensions: " + util::join(metric.dimensions);
    if (!metric.time_column.empty()) text += "; time column: " + metric.time_column;
    const std::string_view note = record::text_in(data.docs, subject_of(metric));
    return note.empty() ? text : text + "\n  Note: " + util::replace_all(note, "\n", "\n    ");
  };
  return util::excerpt(util::join(util::map(data.metrics, describe), "\n"), k_description_bytes);
}

std::string sql_as_given(const Subject& /*data*/, const Json& arguments) {
  return required_text(arguments, "sql");
}

std::optional<util::Strings> dimensions_in(const Json& by) {
  if (by.is_null()) return std::nullopt;
  if (by.is_string()) return by.get<std::string>().empty() ? util::Strings() : util::split(by.get<std::string>(), ',');
  if (!by.is_array() || !std::ranges::all_of(by, &Json::is_string))
    throw Refusal(R"("by" is a list of column names, such as ["region"].)");
  return by.get<util::Strings>();
}

std::string sql_of_metric(const Subject& data, const Json& arguments) {
  const std::string name = required_text(arguments, "name");
  const auto& metrics = data.metrics;
  const auto metric = std::ranges::find_if(metrics, [&](const auto& one) { return util::same_name(one.name, name); });
  if (metric == metrics.end()) {
    throw Refusal("There is no metric '{}'. {}", util::excerpt(name, 100),
                  util::suggest(name, util::map(metrics, &workspace::Metric::name)));
  }
  return sql::metric_sql(*metric, data.catalog, data.dialect, dimensions_in(member(arguments, "by")),
                         util::lower(util::text_of(arguments, "grain")));
}

struct Tool {
  const char* name;
  const char* description;  ///< {} is the dialect's name.
  /// Flat, with limits in words, since Ollama drops the rest of JSON Schema.
  const char* properties;
  const char* required;
  std::string (*run)(const Subject&, const Json&);
  bool gives_sql = false;
  bool for_metrics = false;
  bool writes = false;
};

const std::vector<Tool> k_tools = {
    {"query", "Run one read-only {} SQL SELECT. Shows at most 50 rows of the result.",
     R"({"sql": {"type": "string", "description": "The SELECT statement."}})", "sql", sql_as_given, true},
    {"list_sources", "List the data sources.", "{}", nullptr, list_sources},
    {"list_tables", "List the tables' names.",
     R"({"contains": {"type": "string", "description": "Optional. Only names with this text."},
         "offset": {"type": "integer", "description": "Optional. Skip this many."}})",
     nullptr, list_tables},
    {"describe_table", "Show a table's columns and notes.",
     R"({"relation": {"type": "string", "description": "The table's name."}})", "relation", describe_table},
    {"list_metrics", "List the metrics that the data team has defined.", "{}", nullptr, list_metrics, false, true},
    {"query_metric", "Compute a defined metric.",
     R"({"name": {"type": "string", "description": "The metric's name."},
         "by": {"type": "array", "items": {"type": "string"},
                "description": "Columns to group by. Left out, the metric's own dimensions; [] for one total."},
         "grain": {"type": "string", "description": "Optional. Group by time: day, week, month, quarter or year."}})",
     "name", sql_of_metric, true, true},
    {"execute", "Run {} SQL that changes your private copy of the data: CREATE, INSERT, UPDATE, DELETE and so on.",
     R"({"sql": {"type": "string", "description": "One statement, or several with semicolons between."}})", "sql",
     sql_as_given, true, false, true},
};

}  // namespace

Tools::Tools(engine::Dataset& data)
    : m_data(data),
      m_own_docs(std::make_shared<const record::Docs>(docs_of(data))),
      m_docs(m_own_docs.get()),
      m_database(&data),
      m_results(std::make_shared<engine::ResultSpill>(data.workspace().root)) {
  define();
}

Tools Tools::with_docs(const record::Docs& docs) const {
  Tools tools = *this;
  tools.m_docs = &docs;
  return tools;
}

Tools Tools::on_copy(std::shared_ptr<engine::PrivateCopy> copy) const {
  Tools tools = *this;
  tools.m_copy = std::move(copy);
  tools.m_database = tools.m_copy.get();
  tools.m_results.reset();
  tools.define();
  return tools;
}

void Tools::define() {
  m_specs.clear();
  for (const Tool& tool : k_tools) {
    if ((tool.for_metrics && m_data.metrics().empty()) || (tool.writes && !m_copy)) continue;
    Json parameters = {{"type", "object"}, {"properties", util::parse_json(tool.properties)}};
    if (tool.required) parameters["required"].push_back(tool.required);
    m_specs.push_back({tool.name, fmt::format(fmt::runtime(tool.description), m_database->dialect().name()),
                       std::make_shared<const Json>(std::move(parameters)), tool.writes});
  }
}

std::string Tools::definitions() const {
  return util::dump(model::chat_tools(m_specs));
}

void Tools::keep_for_grading(record::Query& query) const {
  if (m_results) m_results->put_aside(query);
}

ToolResult Tools::call(const record::ToolCall& call, std::vector<record::Query>& queries, size_t first_query) const {
  if (!util::has(names(), call.name))
    return ToolResult::error(
        fmt::format("there is no tool '{}'. {}", util::excerpt(call.name, 100), util::suggest(call.name, names())));
  const Tool& tool = *std::ranges::find(k_tools, call.name, &Tool::name);
  std::string text;
  try {
    const Json arguments = util::trim(call.arguments).empty() ? Json::object() : util::parse_json(call.arguments);
    if (const std::string excess = util::passed_json_limit(call.arguments); !excess.empty() && tool.required)
      throw Refusal("The call {}.", excess);
    if (auto rows = call.reported ? given_result(arguments) : std::nullopt) {
      queries.push_back(
          {.result = std::make_shared<const record::Table>(std::move(*rows)), .reported = true, .given = true});
      keep_for_grading(queries.back());
      return {"The service gave these rows."};
    }
    if (!arguments.is_object() && tool.required)
      throw Refusal(R"(The arguments must be a JSON object: {{"{}": "..."}})", tool.required);
    text = tool.run({m_database->catalog(), m_data.charter(), m_data.metrics(), m_database->dialect(), *m_docs},
                    arguments);
  } catch (const Refusal& refusal) {
    if (tool.gives_sql) queries.push_back({.sql = call.arguments, .error = refusal.what(), .writes = tool.writes});
    return ToolResult::error(refusal.what());
  }
  if (!tool.gives_sql) return {text};
  if (call.reported) m_data.charter().require_dialect("the SQL that the service reports");
  const auto outcomes = tool.writes ? m_copy->execute(text) : std::vector{m_database->query(text, call.reported)};
  const engine::QueryOutcome& outcome = outcomes.back();
  // On a copy, the same query may well be sent again.
  const bool repeated =
      !m_copy && std::ranges::count(std::span(queries).subspan(first_query), util::fold(text),
                                    [](const record::Query& earlier) { return util::fold(earlier.sql); }) > 0;
  for (const engine::QueryOutcome& one : outcomes) queries.emplace_back(one.query).reported = call.reported;
  keep_for_grading(queries.back());
  if (outcome.query.succeeded()) return {outcome.query.result ? result_text(outcome, repeated) : "Done."};
  return ToolResult::error(outcome.query.error +
                           (repeated ? "\nYou sent this same SQL before. Write a different query." : ""));
}

}  // namespace datacharter::agent
