#include "datacharter/agent/prompt.hpp"
#include "datacharter/govern/sharing.hpp"
#include "datacharter/grade/expected_values.hpp"
#include "datacharter/report/redactor.hpp"
#include "datacharter/run/session.hpp"
#include "datacharter/util/hash.hpp"
#include "datacharter/util/parallel.hpp"
#include "stored_run.hpp"

namespace datacharter::run {

static void record_expected_values(record::Plan& plan, const std::vector<SelectedSuite>& selection,
                                   const Session& session) {
  std::vector<std::pair<record::PlannedCase*, const workspace::Case*>> cases;
  for (size_t suite = 0; suite < selection.size(); ++suite) {
    for (size_t i = 0; i < selection[suite].cases.size(); ++i)
      cases.emplace_back(&plan.suites[suite].cases[i], selection[suite].cases[i]);
  }
  const report::Redactor redactor(session.workspace().root);
  const util::Secrets secrets = session.models().secrets();
  const grade::Scrub scrub = [&](std::string text) { return redactor.for_sharing(secrets.redact(std::move(text))); };
  util::in_parallel(cases.size(), [&](size_t i) {
    cases[i].first->expected = grade::expected_values(*cases[i].second, session.references(), scrub);
  });
  plan.protection = govern::protection_of(session.data().catalog());
}

void Evaluation::make_plan(const RunSpec& spec) {
  const workspace::Settings& settings = m_session.m_workspace.settings;
  const engine::Dataset& data = *m_session.m_data;
  const CoveragePlan& coverage = *m_session.m_coverage;
  const Models& models = m_session.m_models;
  record::Plan& plan = m_run.plan;
  plan = {
      .variants = spec.design.variants,
      .contrasts = spec.design.contrasts,
      .samples = spec.samples,
      .threshold = spec.threshold,
      .judge_model = models.judge_name,
      .tables = util::map(data.catalog().relations(), &sql::Relation::name),
      .flags = lasting_flags(m_session.m_request, models),
      .dbt_models = coverage.models(),
      .data_may_vary = !data.fingerprint_covers_all(),
      .shard = spec.shard,
      .suites_left_out = spec.cases ? suites_left_out(m_session.m_workspace, m_selection) : m_session.m_suites_left_out,
      .sequential = spec.purpose == record::Purpose::recheck || spec.purpose == record::Purpose::improve};
  workspace::Diagnostics diagnostics;
  for (const auto& [suite, cases] : m_selection) {
    record::PlannedSuite& planned = plan.suites.emplace_back(record::PlannedSuite{suite->name, suite->ref});
    for (const workspace::Case* eval_case : cases) {
      const auto is_unjudged = [&](const workspace::Ask* ask) {
        return !settings.judge && !ask->expected_answer.empty();
      };
      planned.cases.push_back(
          {eval_case->id, eval_case->question, eval_case->where, eval_case->expected_answer,
           eval_case->needs_judge() && !settings.judge, coverage.declared_by(*eval_case, diagnostics),
           static_cast<size_t>(eval_case - suite->cases.data()), eval_case->writes, eval_case->content,
           static_cast<size_t>(std::ranges::count_if(eval_case->asks(), is_unjudged))});
    }
  }
  diagnostics.throw_if_errors();
  if (spec.purpose <= record::Purpose::proposal) record_expected_values(plan, m_selection, m_session);
  const record::Docs& docs = m_session.m_tools->docs();
  if (docs.empty() && std::ranges::any_of(plan.variants, &record::Variant::docs_off)) {
    throw Error(
        "--compare-docs needs docs, or any lift would be noise. Describe a table in dbt, in a comment in the database, "
        "or under its source's context in the charter.");
  }
  for (auto& variant : plan.variants) {
    if (!variant.docs) variant.docs = docs;
    variant.system_prompt =
        models.outside ? agent::guides_text(variant.guides) : agent::system_prompt(data, variant.guides, *variant.docs);
  }
}

/// Gives each variant the hash of everything, apart from the question, that its transcripts depend on, and the plan
/// the conditions that they share.
void Evaluation::hash_inputs() {
  const workspace::Settings& settings = m_session.m_workspace.settings;
  const engine::Dataset& data = *m_session.m_data;
  const agent::Tools& tools = *m_session.m_tools;
  const bool outside = m_session.m_models.outside != nullptr;
  const std::string limits = fmt::format("{} {}", settings.max_turns, settings.query_timeout);
  for (size_t i = 0; record::Variant & variant : m_run.plan.variants) {
    const std::string identity = m_agents.by_variant[i++]->identity() + (outside ? variant.model : "");
    variant.inputs = util::hash({variant.system_prompt, identity, tools.definitions(), data.charter().rules_hash,
                                 m_session.m_fingerprint, limits, data.identity()});
    // Those that the prompt has no room for reach the agent through its tools.
    if (!variant.docs.value().empty()) variant.inputs = util::hash({variant.inputs, record::hash_of(*variant.docs)});
  }
  // Hashed where a value could hold a key.
  agent::Agent& scored = *m_agents.by_variant[0];
  const model::Endpoint* server = scored.endpoint();
  std::string own_agent;
  if (outside) own_agent = server ? util::hash({"a service", server->options().base.path()}) : scored.identity();
  util::Strings address;
  if (server) address = {server->options().base.shown(), util::hash(server->plain_headers())};
  const model::Vendor* vendor = server ? server->options().vendor : nullptr;
  if (vendor && vendor->chosen_api(server->options().base, settings.api) == &model::openai_responses())
    address.emplace_back(model::openai_responses().name());
  using record::Condition;
  m_run.plan.conditions = {
      {Condition::charter, data.charter().own_hash},
      {Condition::dbt, data.charter().dbt_hash},
      {Condition::prompt_and_tools, util::hash({agent::system_prompt(data, {}, {}), tools.definitions()})},
      {Condition::endpoint, server ? util::hash(address) : ""},
      {Condition::agent, own_agent},
      {Condition::limits, fmt::format("{} {}", limits, settings.context_size)},
      {Condition::engine, data.identity()},
      {Condition::luck, settings.lucky == workspace::LuckyRule::fail ? "fails" : ""},
  };
}

}  // namespace datacharter::run
