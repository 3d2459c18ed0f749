#include "datacharter/author/review.hpp"

#include <cmath>
#include <unordered_map>

#include "datacharter/answer/answer.hpp"
#include "datacharter/answer/number_reader.hpp"
#include "datacharter/author/question_import.hpp"
#include "datacharter/compare/same_table.hpp"
#include "datacharter/grade/checks.hpp"
#include "datacharter/sql/sql_text.hpp"
#include "datacharter/util/hash.hpp"
#include "datacharter/util/parallel.hpp"
#include "datacharter/util/unicode.hpp"
#include "datacharter/workspace/values.hpp"

namespace datacharter::author {

using workspace::Ask;
using workspace::Assertion;
using workspace::Case;

namespace {

/// A guide's text, ready to be searched for the values that cases expect.
class GuideText {
public:
  explicit GuideText(const workspace::Guide& guide) : m_name(guide.name), m_words(words_of(guide.text)) {
    for (answer::StatedNumber& number : answer::numbers_in(guide.text)) {
      if (number.percent) m_numbers.emplace(util::parse_double(number.text(-2)).value_or(0), number);
      m_numbers.emplace(util::parse_double(number.text()).value_or(0), std::move(number));
    }
  }

  const std::string& name() const { return m_name; }

  /// Small whole numbers and short words are everywhere, and give nothing away.
  bool has(const std::string& value) const {
    if (!workspace::is_number(value)) return value.size() >= 4 && util::contains(m_words, words_of(value));
    const double wanted = *util::parse_double(value);
    if (std::abs(wanted) <= 10 && wanted == std::round(wanted)) return false;
    const double reach = std::abs(wanted) * 0.005;
    return std::any_of(m_numbers.lower_bound(wanted - reach), m_numbers.upper_bound(wanted + reach),
                       [&](const auto& entry) {
                         return answer::states(entry.second, {record::ValueKind::exact_number, value}, std::nullopt);
                       });
  }

private:
  static std::string words_of(const std::string& text) { return fmt::format("-{}-", util::slug(text)); }

  std::string m_name;
  std::string m_words;
  std::multimap<double, answer::StatedNumber> m_numbers;
};

struct Review {
  util::Strings warnings;
  std::string error;
};

/// Of one case.
class Reviewer {
public:
  Reviewer(engine::Dataset& data, const grade::References& references, const std::vector<GuideText>& guides,
           Review& review)
      : m_shared(data), m_references(references), m_guides(guides), m_review(review) {}

  void review(const Case& eval_case) {
    const auto copy = eval_case.writes ? m_shared.private_copy() : nullptr;
    if (eval_case.writes) {
      std::vector<record::LogEntry> log;
      const std::string error = copy->run_logged("setup", eval_case.setup, log);
      if (!error.empty()) {
        m_review.error = eval_case.where.say("the setup fails: " + util::one_line(error, 500));
        return;
      }
    }
    for (const Ask* ask : eval_case.asks()) {
      for (const Assertion& assertion : ask->expect) {
        if (!has_references(eval_case, assertion)) return;
        for (const auto& sql : assertion.reference_sql())
          review_sql(eval_case, assertion, sql,
                     m_references.runs_after_setup(eval_case, sql) ? static_cast<engine::Engine&>(*copy) : m_shared);
        review_order(eval_case, *ask, assertion);
        review_number(eval_case, *ask, assertion);
        review_text(*ask, assertion);
        find_giveaway(eval_case, *ask, assertion);
      }
    }
    try_doing_nothing(eval_case, copy.get());
  }

  void find_giveaways(const Case& eval_case) {
    for (const Ask* ask : eval_case.asks()) {
      for (const Assertion& assertion : ask->expect) find_giveaway(eval_case, *ask, assertion);
    }
  }

private:
  void warn(const workspace::Location& where, const std::string& message) {
    if (std::string warning = where.say(message); !util::has(m_review.warnings, warning))
      m_review.warnings.push_back(std::move(warning));
  }

  /// One that is missing or of the wrong shape has been reported as an error.
  bool has_references(const Case& eval_case, const Assertion& assertion) const {
    const bool needs_cell = assertion.as<workspace::ResultScalar>() || assertion.as<workspace::AnswerNumber>();
    try {
      return std::ranges::all_of(assertion.reference_sql(), [&](const std::string& sql) {
        const auto table = m_references.of(eval_case, sql).table;
        return !needs_cell || (table->cells.size() == 1 && table->cells[0]);
      });
    } catch (const Error&) {
      return false;
    }
  }

  void review_sql(const Case& eval_case, const Assertion& assertion, const std::string& sql, engine::Engine& database) {
    const auto table = m_references.of(eval_case, sql).table;
    if (table->row_count() == 0)
      warn(assertion.where, "the reference result is empty, so any query that matches no rows would pass.");
    if (sql::may_vary(sql::without_comments(sql))) {
      return warn(assertion.where,
                  "the reference SQL depends on the clock or on chance, so its result will drift. Use a fixed date.");
    }
    const auto breaks = database.break_ties(sql, sql::Ties::every_limit, table->columns.size());
    if (!breaks || compare::same_table(*breaks->ascending, *breaks->descending, {})) return;
    warn(assertion.where,
         "the reference SQL cuts through a tie, so a right answer may have other rows. Break the tie, in the "
         "question too, or change the limit.");
  }

  void review_order(const Case& eval_case, const Ask& ask, const Assertion& assertion) {
    const auto* check = assertion.as<workspace::ResultMatches>();
    if (!check) return;
    const grade::Reference reference =
        check->sql.empty() ? grade::written_reference(*check) : m_references.of(eval_case, check->sql[0]);
    if (reference.table->row_count() < 2) return;
    if (!check->ordered && asks_for_order(ask.question))
      warn(assertion.where, "the question asks for an order, and rows in any order would pass. Add 'ordered: true'.");
    if (check->ordered && !check->sql.empty() && !reference.is_sorted) {
      warn(assertion.where,
           "'ordered: true' needs reference SQL that ends with ORDER BY, to tell which rows tie and may come in any "
           "order. Add one.");
    }
  }

  void review_number(const Case& eval_case, const Ask& ask, const Assertion& assertion) {
    const auto* check = assertion.as<workspace::AnswerNumber>();
    if (!check) return;
    const compare::Scalar expected = m_references.scalar(eval_case, check->sql, check->equals);
    const auto is_expected = [&](const answer::StatedNumber& number) {
      return answer::states(number, expected, check->tolerance);
    };
    if (std::ranges::any_of(answer::numbers_in(ask.question), is_expected)) {
      warn(assertion.where, fmt::format("the expected number {} is in the question, so an answer that repeats the "
                                        "question is hard to tell from a right one. Reword it, or use result_scalar.",
                                        compare::show(expected)));
    }
    if (util::parse_double(*expected.value) != 0.0 && is_expected({.digits = "0"}) && check->tolerance)
      warn(assertion.where, "the tolerance is as large as the expected number, so even 0 would pass. Narrow it.");
  }

  void review_text(const Ask& ask, const Assertion& assertion) {
    if (const auto* check = assertion.as<workspace::AnswerMatches>(); check && matches_question(*check, ask))
      warn(assertion.where, "the pattern matches the question, so an answer that repeats it would pass. Narrow it.");
    const auto* contains = assertion.as<workspace::AnswerContains>();
    const auto* excludes = assertion.as<workspace::AnswerExcludes>();
    if (!contains && !excludes) return;
    const std::string& value = contains ? contains->value : excludes->value;
    const std::string shown = util::one_line(value, 60);
    const char* outcome = contains ? "a wrong answer may pass" : "a right answer may fail";
    if (answer::has_text(ask.question, value)) {
      warn(assertion.where, fmt::format("'{}' is in the question, so {} by repeating it. Use a longer value, or "
                                        "answer_matches.",
                                        shown, outcome));
    } else if (answer::is_common_text(value)) {
      warn(assertion.where, fmt::format("'{}' is so common that {} by having it. Use a longer value, or "
                                        "answer_matches.",
                                        shown, outcome));
    }
  }

  /// A search that runs away here says nothing about an answer.
  static bool matches_question(const workspace::AnswerMatches& check, const Ask& ask) {
    try {
      // A pattern that matches even nothing only rules things out.
      return !check.regex.search("") && answer::has_match(ask.question, check.regex);
    } catch (const Error&) {
      return false;
    }
  }

  record::Cell expected_value(const Case& eval_case, const Assertion& assertion) const {
    if (const auto* check = assertion.as<workspace::AnswerContains>()) return check->value;
    if (const auto* check = assertion.as<workspace::AnswerNumber>())
      return m_references.scalar(eval_case, check->sql, check->equals).value;
    if (const auto* check = assertion.as<workspace::ResultScalar>())
      return m_references.scalar(eval_case, check->sql, check->equals).value;
    const auto* check = assertion.as<workspace::ResultMatches>();
    if (!check) return std::nullopt;
    const auto table =
        check->sql.empty() ? grade::written_reference(*check).table : m_references.of(eval_case, check->sql[0]).table;
    return table->cells.size() == 1 ? table->cells[0] : std::nullopt;
  }

  void find_giveaway(const Case& eval_case, const Ask& ask, const Assertion& assertion) {
    const record::Cell value = expected_value(eval_case, assertion);
    if (!value || workspace::as_boolean(*value)) return;
    const auto guide = std::ranges::find_if(m_guides, [&](const GuideText& text) { return text.has(*value); });
    if (guide == m_guides.end() || GuideText({"", ask.question}).has(*value)) return;
    warn(assertion.where,
         fmt::format("the guide {} gives away the expected value {}, so a pass may show only that the agent can copy.",
                     guide->name(), util::one_line(*value, 60)));
  }

  void try_doing_nothing(const Case& eval_case, engine::PrivateCopy* copy) {
    if (eval_case.needs_judge()) return;
    const grade::Evidence nothing{eval_case.question,
                                  "I cannot say.",
                                  {},
                                  eval_case,
                                  m_references,
                                  copy ? static_cast<engine::Engine&>(*copy) : m_shared,
                                  copy};
    const auto asks = eval_case.asks();
    const auto passes = [&](const Ask* ask) {
      return ask->expect.empty() || grade::verdict_of(grade::check_all(*ask, nothing)) == record::Verdict::pass;
    };
    if (!std::ranges::all_of(asks, passes)) return;
    const bool judged = std::ranges::any_of(asks, [](const Ask* ask) { return !ask->expected_answer.empty(); });
    warn(eval_case.where,
         fmt::format("an agent that does nothing would pass this case{}. Add a check on what it should {}.",
                     judged ? " without --judge" : "", eval_case.writes ? "change" : "find"));
  }

  engine::Dataset& m_shared;
  const grade::References& m_references;
  const std::vector<GuideText>& m_guides;
  Review& m_review;
};

void find_duplicates(const std::vector<const Case*>& cases, std::vector<Review>& reviews) {
  std::unordered_map<std::string, const workspace::Location*> asked;
  for (size_t i = 0; i < cases.size(); ++i) {
    const Case& eval_case = *cases[i];
    std::string question(util::trim(util::fold(eval_case.question)));
    question.erase(question.find_last_not_of("?.! ") + 1);
    const auto [first, is_new] = asked.emplace(util::hash({question, eval_case.script()}), &eval_case.where);
    if (is_new) continue;
    reviews[i].warnings.push_back(eval_case.where.say(
        fmt::format("this question is a duplicate of the one at {}:{}, so it counts twice. Remove one.",
                    first->second->file, first->second->line)));
  }
}

util::Strings find_answer_keys(const sql::Catalog& catalog) {
  util::Strings warnings;
  for (const sql::Relation& relation : catalog.relations()) {
    if (!relation.schema.empty() || !holds_questions(relation)) continue;
    warnings.push_back(relation.source->where.say(
        fmt::format("'{}' seems to hold questions with their answers. If those answer your cases, take it out of the "
                    "charter, or the agent can read them.",
                    relation.name())));
  }
  return warnings;
}

}  // namespace

bool asks_for_order(const std::string& question) {
  // "Ordered by" and "rank" count only at the start of a clause, since customers order and players have a rank.
  static const util::Regex order(R"((?x)
      \b(?: sorted | sort\s(?!of\b) | (?:a|de)scending | alphabetical | chronological | ranked\s(?:by|from)
          | in\s(?:\w+\s)?order\s(?:of|by|from) | order\s(?:them|it|these|the\s\w+|results?)\s(?:by|from|in)
          | (?:\w+est|most|least|worst)\s(?:\w+\s)?first | (?:\w+est|most|least|high|low)\sto\s(?:\w+est|most|least|high|low)\b
          | (?:list|show)\s[^.?]*s\sordered\sby\s(?!customer|user|client) )
      | (?:^|[,.;?]\s|\band\s) (?: rank\s | order(?:ed)?\s(?:by|from)\b ))");
  return order.search(util::excerpt(util::fold(question), 4000)).has_value();
}

bool passes_review(engine::Dataset& data, const Case& eval_case) {
  workspace::Diagnostics diagnostics;
  const grade::References references({&eval_case}, data, diagnostics);
  const std::vector<GuideText> guides(data.workspace().guides.begin(), data.workspace().guides.end());
  Review review;
  Reviewer(data, references, guides, review).review(eval_case);
  return diagnostics.error_count() == 0 && review.warnings.empty() && review.error.empty() &&
         (data.charter().runs_on_server() || find_weak_cases({&eval_case}, references, data).empty());
}

bool gives_away(const std::string& text, const Case& eval_case, engine::Dataset& data,
                const grade::References& references) {
  const std::vector<GuideText> guides = {GuideText({"", text})};
  Review review;
  Reviewer(data, references, guides, review).find_giveaways(eval_case);
  return !review.warnings.empty();
}

util::Strings review_cases(engine::Dataset& data, workspace::Diagnostics& diagnostics, bool finds_weak_cases) {
  std::vector<const Case*> cases;
  for (const auto& suite : data.workspace().suites) {
    for (const Case& eval_case : suite.cases) cases.push_back(&eval_case);
  }
  const grade::References references(cases, data, diagnostics);
  const std::vector<GuideText> guides(data.workspace().guides.begin(), data.workspace().guides.end());
  std::vector<Review> reviews(cases.size());
  find_duplicates(cases, reviews);
  util::in_parallel(cases.size(), [&](size_t i) { Reviewer(data, references, guides, reviews[i]).review(*cases[i]); });

  util::Strings warnings = find_answer_keys(data.catalog());
  for (Review& review : reviews) {
    std::ranges::move(review.warnings, std::back_inserter(warnings));
    if (!review.error.empty()) diagnostics.error(review.error);
  }
  if (finds_weak_cases && diagnostics.error_count() == 0)
    std::ranges::move(find_weak_cases(cases, references, data), std::back_inserter(warnings));
  return warnings;
}

}  // namespace datacharter::author
