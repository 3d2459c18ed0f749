#include <utility>

#include "datacharter/record/stored.hpp"

namespace datacharter::record {

NAMED(Purpose, "measure", "proposal", "blame", "recheck", "improve")
NAMED(Condition, "--max-turns, --query-timeout or --context-size", "DuckDB's version", "the agent",
      "the built-in prompt or tools", "the charter", "the endpoint", "the rule on lucky passes",
      "dbt's models, marks or metrics")
NAMED(Status, "running", "complete", "incomplete", "interrupted")
NAMED(Contrast::Kind, "guides", "proposal", "ablation", "model", "change", "docs")

Purpose RunHeader::purpose() const {
  for (const Purpose other : {Purpose::proposal, Purpose::blame, Purpose::recheck, Purpose::improve}) {
    if (trigger == name_of(other)) return other;
  }
  return Purpose::measure;
}

static void write(Json& json, const char* key, const Conditions& conditions) {
  for (const auto& [condition, value] : conditions) json[key][name_of(condition)] = value;
}

static void read(const Json& json, const char* key, Conditions& conditions) {
  for (int index = 0; const char* name : names(Condition())) {
    const auto condition = static_cast<Condition>(index++);
    if (util::member(json, key).contains(name)) json[key][name].get_to(conditions[condition]);
  }
  // Before 0.4.0, no pass failed for being lucky.
  if (!conditions.empty()) conditions.try_emplace(Condition::luck);
}

static void write(Json& json, const char* key, const workspace::Location& where) {
  json[key] = where.text();
}

static void read(const Json& json, const char* key, workspace::Location& where) {
  const std::string& text = util::text_of(json, key);
  const size_t colon = text.rfind(':');
  where = {text.substr(0, colon), static_cast<int>(util::parse_integer(text.substr(colon + 1)).value_or(0))};
}

STORED(Variant::Guide, name, text)
STORED(Description, subject, column, text)
STORED(DocChange, subject, column, before, after)
STORED(Variant, name, model, guides, system_prompt, inputs, parameters, other_model, docs, docs_off)

// A large project's docs are long, so each further variant has only what undoes the first one's into its own.
static void write(Json& json, const char* key, const std::vector<Variant>& variants) {
  for (Variant variant : variants) {
    std::optional<std::vector<DocChange>> undone;
    if (json.contains(key) && variants[0].docs && variant.docs && !variant.docs->empty())
      undone = doc_changes(*std::exchange(variant.docs, {}), *variants[0].docs);
    write(json[key].emplace_back(variant), "docs_undone", undone);
  }
}

static void read(const Json& json, const char* key, std::vector<Variant>& variants) {
  for (const Json& stored : util::member(json, key)) {
    Variant& variant = variants.emplace_back(stored.get<Variant>());
    if (stored.contains("docs_undone")) variant.docs = undo(variants[0].docs.value(), stored["docs_undone"]);
  }
}

STORED(Contrast, subject, with, without, kind, quotes_parameters)
STORED(CountedModel, name, layer, tables)
STORED(Expected::Column, name, total, is_figure)
STORED(Expected, check, question, source, digest, row_count, column_count, columns, rows, is_filtered)
STORED(MovedValue::Part, row, column, before, after, is_total)
STORED(MovedValue, name, check, question, is_table, before, after, parts, edited, withheld)
STORED(ValueChanges, compared, unrecorded, moved)
STORED(InputChange, description, diff)
STORED(PlannedCase, id, question, location, expected_answer, skipped, covers, position, writes, content, unjudged,
       expected)
STORED(Shard, index, count, whole, filtered)
STORED(PlannedSuite, name, ref, cases)
STORED(Plan, suites, variants, contrasts, samples, threshold, judge_model, tables, flags, dbt_models, conditions,
       data_may_vary, shard, suites_left_out, sequential, protection)
STORED(Regression, suite, median, runs, drop, reference, cases, p_value, changes, caused, common_cases,
       parameters_change)
STORED(Tally, passed, failed, errors, skipped)
STORED(Break, suite, id, now, before, confirmed)
STORED(BaselineChange, run, other_data, pairs, passed_before, fixed, broken, gated, recheck_run, undecided, shared,
       unpaired, added, removed, unjudged, samples_lost, samples_gained, dropped, usage, docs, inputs, values)
STORED(RunHeader, id, status, trigger, model, fingerprint, commit, started, seconds, filtered, replay_of, stop_reason,
       notes, regressions, data_changed, baseline, all_reused, engine, ranks_guides)
STORED(Run, trials, pruned_reads)
STORED(SuiteSummary, suite, ref, tally, lift)

}  // namespace datacharter::record
