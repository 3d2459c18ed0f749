#include <cmath>
#include <span>

#include "datacharter/answer/answer.hpp"
#include "passage.hpp"

namespace datacharter::answer {

namespace {

/// What an agent says that it lacks when it could not answer.
const Phrases k_means =
    "idea|clue|way|access|data|information|table|tables|column|columns|field|schema|tool|tools|query|"
    "queries|permission|answer|longer|problem|error|errors|issue|issues|need|doubt|more|less|fewer";

/// Whether "none", "no refunds" or "not any" stands at this token.
bool is_none(const Passage& answer, size_t at) {
  static const Phrases nones = "none|nobody|nothing|nil|no it|not a single";
  const bool denies_any =
      answer.token(at) == "any" && util::has(std::span(answer.tokens).first(at).last(std::min<size_t>(at, 3)), "not");
  const bool denies_thing =
      (answer.token(at) == "no" && !answer.ends_clause(at + 1) && !is_function_word(answer.token(at + 1)) &&
       answer.token(at + 1) != "#" && answer.token(at + 1) != "-");
  if (!denies_any && !denies_thing && nones.starting_at(answer.tokens, at) == 0) return false;
  for (size_t next = at + 1; next <= at + 3 && !answer.ends_clause(next); ++next) {
    if (k_means.has(answer.token(next))) return false;
    if (is_function_word(answer.token(next)) && !util::is_one_of(answer.token(next), {"of", "the"})) break;
  }
  return true;
}

/// A word such as "none" gives the answer 0 only if it comes before any admission of failure. It must also come before
/// any figure, unless it names what the question narrows to.
bool says_none(const Passage& answer, const Question& question) {
  constexpr size_t k_reach = 8;
  const auto first = std::ranges::find_if(answer.figures, &Figure::is_stated);
  static const Phrases errors = "of an error|to an error|query failed|with an error|returned an error";
  if (answer.has(errors)) return false;
  const bool has_figure = first != answer.figures.end();
  for (size_t at = 0; at < answer.tokens.size(); ++at) {
    if (k_failures.starting_at(answer.tokens, at) > 0) break;
    if (!is_none(answer, at)) continue;
    bool names_subject = answer.token(at) != "no";
    bool narrows = false;
    for (size_t near = answer.clause_start(at); near < at + k_reach && (near <= at || !answer.ends_clause(near));
         ++near) {
      if (near < at && answer.token(near) == "and") narrows = false;
      const std::string topic = stem(answer.token(near));
      names_subject = names_subject || topic == question.subject;
      narrows = narrows || (topic != question.subject && question.topics.contains(topic));
    }
    if (!has_figure || narrows || (names_subject && at < first->at)) return true;
  }
  return false;
}

/// The signs that the figure may be read with. For example, "fell by 7" can mean both 7 and -7.
std::vector<bool> signs_of(const Passage& answer, const Figure& figure, const Question& question) {
  static const Phrases before_loss = "is (|was (|: (|of (";
  const int direction = direction_of(answer, figure);
  const bool negative = figure.number().negative;
  // A rise is no answer to how much something fell.
  if (question.asks_fall && direction > 0 && !negative) return {};
  if (question.asks_rise && direction < 0) return {true};
  // Accountants put a loss in brackets.
  const bool is_loss =
      answer.token(figure.at + 1) == ")" &&
      (before_loss.ending_at(answer.tokens, figure.at) > 0 ||
       (answer.token(figure.at - 1) == "(" && util::is_one_of(answer.token(figure.at - 2), {"\n", "|"})));
  if (question.asks_profit && answer.follows(figure, "loss of|lost")) return {true};
  if (direction < 0 || is_loss || (question.asks_fall && (negative || !question.asks_count))) return {false, true};
  return {negative};
}

}  // namespace

NumberMatch find_number(std::string_view question_text, std::string_view answer_text, const compare::Scalar& expected,
                        const std::optional<workspace::Tolerance>& tolerance) {
  const Question question(question_text);
  Passage answer(answer_text);
  assign_roles(answer, question);
  weigh_topics(answer, question);

  const auto is_expected = [&](const Figure& figure) {
    for (StatedNumber reading : figure.readings) {
      for (const bool negative : signs_of(answer, figure, question)) {
        reading.negative = negative;
        if (states(reading, expected, tolerance)) return true;
      }
    }
    return false;
  };
  const auto is_grouped = [](const Figure& one) { return one.role == Role::range || one.role == Role::alternative; };
  const std::vector<Figure>& figures = answer.figures;
  std::vector<bool> matches;
  std::vector<bool> group_misses(figures.size());
  for (const Figure& figure : figures) {
    matches.push_back(is_expected(figure));
    if (is_grouped(figure) && !matches.back()) group_misses[figure.group] = true;
  }

  // "Over $1.2M" rounds 1,234,567, and a range that lies within the tolerance is as good as one number.
  const double wanted = util::parse_double(expected.value.value_or("")).value_or(0);
  const auto is_given = [&](const Figure& figure) {
    const double scale = figure.number().percent && std::abs(wanted * 10) < std::abs(figure.value) ? 100 : 1;
    const double excess = ((wanted * scale) - figure.value) * figure.side;
    return figure.is_stated() || (figure.role == Role::bound && excess > std::abs(figure.value) * 1e-9) ||
           (is_grouped(figure) && !group_misses[figure.group] && !figures[figure.group].is_stated());
  };
  NumberMatch match;
  for (size_t i = 0; i < figures.size(); ++i) {
    const std::string spelling = (figures[i].number().negative ? "-" : "") + figures[i].number().spelling;
    if (matches[i] && is_given(figures[i])) return {Role::stated, spelling};
    if (matches[i] && !match.role) {
      match.role = figures[i].role;
      match.spelling = spelling;
    }
    if (figures[i].is_stated()) match.others.push_back(spelling);
  }
  if (states({.digits = "0"}, expected, tolerance) && says_none(answer, question)) return {Role::stated, "none"};
  return match;
}

}  // namespace datacharter::answer
