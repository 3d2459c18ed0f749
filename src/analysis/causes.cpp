#include "datacharter/analysis/causes.hpp"

#include "datacharter/util/regex.hpp"
#include "datacharter/util/words.hpp"

namespace datacharter::analysis {

using record::Cause;
using record::Verdict;

namespace {

/// Paragraphs, items of lists and rows of tables.
util::Strings passages_of(std::string_view text) {
  static const util::Regex starts_anew(R"(^\s*($|[-*+] |\d+[.)] |[#|]))");
  util::Strings passages(1);
  for (const std::string& line : util::split(text, '\n')) {
    if (starts_anew.search(line)) passages.emplace_back();
    passages.back().append(line).append(" ");
  }
  return passages;
}

/// A term may be several words, and may be in the plural on either side.
bool has_term(const util::Words& passage, const std::string& term) {
  const util::Words wanted(term);
  const auto stem = [](std::string_view word) { return word.substr(0, word.size() - (word.ends_with('s') ? 1 : 0)); };
  for (size_t first = 0; wanted.size() > 0 && first + wanted.size() <= passage.size(); ++first) {
    if (stem(passage.letters(first, first + wanted.size() - 1)) == stem(wanted.letters())) return true;
  }
  return false;
}

/// A passage that lists a column's values says which to ask for, and not which to leave out.
bool is_about(const std::string& passage, const Cause& cause) {
  static const util::Regex of_filter(
      R"((?i)<>|!=|[=<>]|n't\b|\b(not?|never|only|unless|except|without|exclud|ignor|omit|skip|drop|filter|leave|left out|remov|means?\b|counts?\b|starts?\b|begins?\b|runs?\b))");
  static const util::Regex of_scale(R"((?i)[/*]|\b(divid|multipl|cents\b|percent|thousand|million|scale|units?\b))");
  static const util::Regex of_distinct(R"((?i)\b(distinct|duplicat|dedup|repeat|twice|once|unique))");
  switch (cause.kind) {
    case Cause::Kind::filter: return util::contains(cause.wanted, " = ") || of_filter.search(passage).has_value();
    case Cause::Kind::scale: return of_scale.search(passage).has_value();
    case Cause::Kind::distinct: return of_distinct.search(passage).has_value();
    default: return true;
  }
}

}  // namespace

bool states_rule(std::string_view text, const Cause& cause) {
  return !cause.terms.empty() && std::ranges::any_of(passages_of(text), [&](const std::string& passage) {
    const util::Words words(passage);
    return std::ranges::all_of(cause.terms, std::bind_front(has_term, std::cref(words))) && is_about(passage, cause);
  });
}

std::vector<Cause> causes_of(const Outcome& outcome, const ShowTrial& show) {
  std::vector<Cause> causes;
  for (const record::Trial* trial : outcome.trials) {
    if (outcome.verdict != Verdict::fail || trial->causes.empty()) continue;
    for (Cause& cause : show(*trial).causes) {
      if (std::ranges::count(causes, cause.summary, &Cause::summary) == 0) causes.push_back(std::move(cause));
    }
  }
  const auto is_unknown = [](const Cause& cause) { return cause.kind == Cause::Kind::unknown; };
  if (!std::ranges::all_of(causes, is_unknown)) std::erase_if(causes, is_unknown);
  std::ranges::stable_partition(causes, &Cause::confirmed);
  return causes;
}

std::string witness_of(const Outcome& outcome, const ShowTrial& show) {
  const record::Trial* lucky = nullptr;
  record::Tally earned = outcome.samples;
  for (const record::Trial* trial : outcome.trials) {
    if (trial->witness.empty()) continue;
    if (!lucky) lucky = trial;
    if (trial->verdict == Verdict::pass) --earned.passed;
  }
  const bool needs_luck = earned.passed * 2 <= outcome.samples.graded();
  return lucky && needs_luck && lucky->verdict == outcome.verdict ? show(*lucky).witness : "";
}

std::vector<LuckyCase> lucky_cases(const Scorecard& card, const ShowTrial& show) {
  std::vector<LuckyCase> cases;
  for (const SuiteScore& suite : card.suites) {
    for (const CaseScore& one : suite.cases) {
      if (std::string witness = witness_of(one.main(), show); !witness.empty())
        cases.push_back({case_name(card.suites.size(), suite, one), std::move(witness)});
    }
  }
  return cases;
}

std::vector<CauseGroup> group_causes(const Scorecard& card, const ShowTrial& show) {
  std::vector<CauseGroup> groups;
  std::map<std::pair<Cause::Kind, std::string>, size_t> places;
  for (const SuiteScore& suite : card.suites) {
    for (const CaseScore& one : suite.cases) {
      for (Cause& cause : causes_of(one.main(), show)) {
        const auto [place, is_new] = places.try_emplace({cause.kind, cause.summary}, groups.size());
        if (is_new) groups.push_back({std::move(cause)});
        groups[place->second].cases.push_back(case_name(card.suites.size(), suite, one));
      }
    }
  }
  for (CauseGroup& group : groups) {
    const auto& guides = card.variants.front().variant->guides;
    const auto found =
        std::ranges::find_if(guides, [&](const auto& one) { return states_rule(one.text, group.cause); });
    if (found != guides.end()) group.guide = found->name;
  }
  std::ranges::stable_sort(groups, std::greater(), [](const CauseGroup& group) {
    return std::pair(group.cause.kind != Cause::Kind::unknown, group.cases.size());
  });
  return groups;
}

}  // namespace datacharter::analysis
