#include "datacharter/govern/sharing.hpp"

#include "datacharter/record/trial_texts.hpp"
#include "datacharter/sniff/personal_phrases.hpp"
#include "datacharter/sniff/personal_values.hpp"
#include "datacharter/sql/catalog.hpp"
#include "datacharter/util/hash.hpp"
#include "datacharter/util/process.hpp"

namespace datacharter::govern {

namespace {

constexpr std::string_view k_withheld = "[withheld: not checked for personal data]";

/// Spans that touch, or have only a space between them, become one mask.
std::string masked(std::string_view text, std::vector<util::Span> spans) {
  std::ranges::sort(spans, {}, &util::Span::begin);
  std::string result;
  size_t done = 0;
  for (const auto& [begin, end] : spans) {
    if (done == 0 || (begin > done && text.substr(done, begin - done) != " "))
      result.append(text.substr(done, begin - done)).append(sql::k_mask);
    done = std::max(done, end);
  }
  return result.append(text.substr(done));
}

bool is_under_ci() {
  // Jenkins and Azure Pipelines do not always set CI.
  return std::ranges::any_of(
      std::initializer_list<const char*>{"CI", "GITHUB_ACTIONS", "JENKINS_URL", "TF_BUILD"},
      [](const char* name) { return !util::is_one_of(util::lower(util::environment(name)), {"", "0", "false"}); });
}

}  // namespace

record::Trial for_sharing(record::Trial trial) {
  const sniff::PhraseSet quoted(trial.personal_phrases);
  const auto answers = [&] {
    return trial.transcript.answer + util::join(util::map(trial.transcript.follow_ups, &record::FollowUp::answer));
  };
  const std::string answered = answers();
  record::each_text(trial, [&](std::string& text) {
    if (trial.personal_unknown && !text.empty()) text = k_withheld;
    std::vector<util::Span> spans = sniff::trait::spans_in(text);
    for (const auto& match : quoted.find_in(text)) spans.push_back(match.span);
    if (!spans.empty()) text = masked(text, std::move(spans));
  });
  // That check lists the answer's numbers in a spelling of its own, in which no phrase would be found.
  for (record::Check& check : trial.checks) {
    if (check.type == "answer_number" && !trial.personal_unknown && answers() != answered)
      check.detail = "the answer's numbers are withheld, since it quotes personal data";
  }
  return trial;
}

std::string without_personal_values(std::string_view text) {
  return masked(text, sniff::trait::spans_in(text));
}

std::string protection_of(const sql::Catalog& catalog) {
  util::Strings tables;
  for (const sql::Relation& relation : catalog.relations()) {
    if (!relation.is_protected()) continue;
    const workspace::Policy& policy = relation.policy;
    // A pull request may have a schema of its own, so that is left out.
    util::Strings rules = {relation.table, relation.row_filter, util::join(policy.no_joins_to),
                           fmt::format("{} {} {}", policy.aggregate_only, policy.min_group_size, policy.no_joins)};
    for (const sql::ColumnInfo& column : relation.columns) {
      if (column.masked) rules.push_back(column.name);
    }
    tables.push_back(util::hash(rules));
  }
  std::ranges::sort(tables);
  return util::hash(tables);
}

record::Trial for_terminal(record::Trial trial) {
  return is_under_ci() ? for_sharing(std::move(trial)) : std::move(trial);
}

}  // namespace datacharter::govern
