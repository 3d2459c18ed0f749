#include <ranges>

#include "numerals.hpp"
#include "passage.hpp"

namespace datacharter::answer {

namespace {

const Phrases k_before_year =
    "in|since|during|until|through|throughout|year|fiscal|fy|calendar|early|late|mid|as of|end of|start of|half of|"
    "quarter of|all of|q1|q2|q3|q4|h1|h2|before|after";
const Phrases k_before_amount = "is|was|are|were|be|had|have|has|of|to|at|by|:|=|reached|totalled|totaled";

const Phrases k_denials =
    "not|never|nor|neither|no longer|no longer have|no longer has|not be|not have|not been|not equal|not equal to|not "
    "even|not really|not actually|"
    "not reach|never reached|rather than|instead of|as opposed to|nowhere near|far from|≠|!=|for example|e.g.|"
    "for example ,|e.g. ,";
const Phrases k_denied_verbs =
    "not get|not receive|never received|never got|never had|not come to|not total|not hit|not make|not earn|not "
    "sell|not see|not fall by|not drop by|not decrease by|not rise by|not grow by|not increase by";
const Phrases k_doubts =
    "not think|not believe|not confirm|not verify|not say|not tell|not sure|not certain|not know|not true|not "
    "determine|"
    "doubt|unclear|unsure|not clear|if we had|if there were|unable to confirm|unable to verify|no evidence|wrong "
    "to|incorrectly|mistakenly|wrongly|suppose";
const Phrases k_refutations =
    "is wrong|was wrong|is incorrect|was incorrect|is not correct|is not right|is not the|is not accurate|is outdated|"
    "is out of date|is stale|was a mistake|was an error|would be wrong|would be incorrect|, which is wrong|"
    ", which was wrong|, which is incorrect|, which was incorrect|, but that is wrong|, but that was wrong";
const Phrases k_corrections =
    "wait ,|wait -|wait —|wait .|wait no|actually|correction|corrected|sorry|oops|i mean|i meant|scratch that|no ,|"
    "no -|no —|no :|make that|or rather|on second|my mistake|recheck|rechecking|recount|recounting|in fact";

const Phrases k_above =
    "more than|greater than|higher than|larger than|over|above|at least|exceeds|exceed|exceeded|"
    "exceeding|in excess of|upwards of|north of|no fewer than|no less than|>|>=|≥|greater than or equal to|more than "
    "or equal to";
const Phrases k_below =
    "less than|fewer than|lower than|smaller than|under|below|at most|up to|no more than|shy of|"
    "short of|<|<=|≤|less than or equal to|fewer than or equal to";
const Phrases k_open_ends =
    "or more|or higher|or greater|or above|or fewer|or less|or lower|or below|and above|"
    "at minimum|at a minimum|at maximum|at the very least|at least .|at most .|at least ,|at most ,";
const Phrases k_limits = "minimum of|maximum of";
const Phrases k_no_bounds =
    "# over|spread over|split over|distributed over|averaged over|summed over|add up to|adds up to|added up to|"
    "adding up to|sum up to|sums up to|summing up to|went up to|gone up to|goes up to|moved up to|rounds up to|"
    "rounded up to|is up to|are up to|was up to|were up to|now up to|ticked up to|edged up to";

const Phrases k_comparing = "compared to|compared with|vs|vs .|versus|against|than|previously|formerly|( was|out of";
const Phrases k_more_than = "more than|more .|more ,";
const Phrases k_in_all = "in total|in all|total|overall";
const Phrases k_strike = "~~";
const Phrases k_question_mark = "?";
const Phrases k_arrows = "→|->|=>";
class RoleAssigner {
public:
  RoleAssigner(Passage& answer, const Question& question)
      : m_answer(answer), m_tokens(answer.tokens), m_figures(answer.figures), m_question(question) {}

  /// Each rule sees what those before it have set aside.
  void assign() {
    for (Figure& figure : m_figures) {
      if (is_echo(figure)) figure.set_aside(Role::echo);
      if (is_named_year(figure)) figure.set_aside(Role::year);
      if (is_denied(figure)) figure.set_aside(Role::denied);
      if (is_no_count(figure) || explains_failure(figure)) figure.set_aside(Role::off_topic);
      find_bound(figure);
    }
    find_groups(m_answer, m_question);
    find_comparisons();
    find_other_years();
    find_asked_kind();
    find_lesser_figures();
    find_corrections();
  }

private:
  const std::string& token(size_t at) const { return m_answer.token(at); }

  bool is_asked(const Figure& figure) const {
    return std::ranges::any_of(m_question.passage.figures,
                               [&](const Figure& asked) { return asked.value == figure.value; });
  }

  /// A number only echoes the question when it has the same word before it, or the same unit, as it had there.
  bool is_echo(const Figure& figure) const {
    if (token(0) == "yes" || !is_asked(figure)) return false;
    if (m_answer.follows_in_clause(figure, k_failures)) return true;
    const Passage& question = m_question.passage;
    return std::ranges::any_of(question.figures, [&](const Figure& asked) {
      const std::string& before = token(figure.at - 1);
      const bool same_before = before == question.token(asked.at - 1) &&
                               (is_topic_word(before) || is_one_of(before, {"the", "over", "under", "than", "in"}));
      const bool same_unit = !figure.unit.empty() && figure.unit == asked.unit && figure.unit != m_question.subject;
      return asked.value == figure.value && !m_answer.follows(figure, "all") && (same_before || same_unit);
    });
  }

  bool may_be_year(const Figure& figure) const {
    return !m_question.asks_year && is_year(figure.number().spelling) && !figure.number().money &&
           !figure.number().negative;
  }

  bool is_named_year(const Figure& figure) const {
    const bool counts = figure.unit == m_question.subject && m_answer.follows(figure, "came in|brought in|took in");
    return may_be_year(figure) && !counts &&
           (m_answer.follows(figure, k_before_year) || (m_answer.follows(figure, "for|from") && figure.unit.empty()));
  }

  /// "Customer 26", "error 26" and "26 tables" do not say how many customers there are.
  bool is_no_count(const Figure& figure) const {
    static const Phrases names = "id|code|error|step|line|page|rank";
    static const Phrases periods =
        "( month|( week|( day|( quarter|in month|in week|in quarter|for month|for week|on day";
    const std::string& before = token(figure.at - 1);
    const bool is_name =
        figure.unit.empty() && (names.has(before) || periods.ending_at(m_tokens, figure.at) > 0 ||
                                (!is_plural(before) && !before.ends_with("ed") && stem(before) == m_question.subject));
    const bool is_effort = is_one_of(figure.unit, {stem("tables"), "column", "query", "second", "attempt"}) &&
                           !m_question.topics.contains(figure.unit) && !m_question.passage.has("how long");
    const bool is_duration = is_one_of(token(figure.at + 1), {"ms", "milliseconds", "sec", "secs"});
    return m_question.asks_count &&
           (is_name || is_effort || (is_duration && !m_question.passage.has("ms|milliseconds|seconds")));
  }

  /// "The output stops at 200 rows, so I could not count the orders" gives no count.
  bool explains_failure(const Figure& figure) const {
    constexpr size_t k_reach = 10;
    if (figure.unit == m_question.subject && !figure.unit.empty()) return false;
    for (size_t at = figure.at + 1; at < figure.at + k_reach && !is_one_of(token(at), {".", "\n", "#", "but"}); ++at) {
      if (is_one_of(token(at), {"so", "therefore"})) return k_failures.found_in(m_tokens, at, at + 4);
    }
    return false;
  }

  bool is_denied(const Figure& figure) const {
    const bool struck = token(figure.at - 1) == "~~" && m_answer.precedes(figure, k_strike);
    const bool only = token(figure.at - 1) == "only" || token(figure.at - 1) == "just";
    // "We did not sell 26 products" does answer how many we did not sell.
    const bool denies_verb = !m_question.is_negative && m_answer.follows(figure, k_denied_verbs);
    static const Phrases guesses = "might|may|could|would|guess|typical|typically";
    const bool is_guess = m_answer.follows_in_clause(figure, guesses) && &figure == m_figures.data() &&
                          k_failures.found_in(m_tokens, 0, m_answer.clause_start(figure.at));
    return struck || denies_verb || is_guess || (!only && m_answer.follows(figure, k_denials)) ||
           m_answer.follows_in_clause(figure, k_doubts) || k_refutations.starting_at(m_tokens, figure.at + 1) > 0 ||
           (&figure != &m_figures.back() && m_answer.precedes(figure, k_question_mark));
  }

  void find_bound(Figure& figure) const {
    if (!figure.is_stated() || m_answer.follows(figure, k_no_bounds)) return;
    const size_t start = m_answer.start_of(figure);
    const size_t above = k_above.ending_at(m_tokens, start);
    const size_t below = k_below.ending_at(m_tokens, start);
    // "Up to 12 days" does give the longest time.
    if ((m_question.asks_most && m_answer.follows(figure, "up to|at most|no more than")) ||
        (m_question.asks_least && m_answer.follows(figure, "at least|no fewer than|no less than")))
      return;
    const bool plus = token(figure.at + 1) == "+" && token(figure.at + 2) != "#" && token(figure.at + 2) != "(";
    // "A maximum of 26" answers a question about the most, but only bounds a count.
    const bool limits =
        m_question.asks_count && !m_question.asks_most && !m_question.asks_least && m_answer.follows(figure, k_limits);
    if (above + below == 0 && !plus && !limits && !m_answer.precedes(figure, k_open_ends)) return;
    figure.role = Role::bound;
    figure.side = above > below || plus ? 1 : (below > 0 ? -1 : 0);
  }

  /// An earlier figure, or the whole that a share is of.
  void find_comparisons() {
    for (size_t i = 0; i < m_figures.size(); ++i) {
      Figure& figure = m_figures[i];
      const Figure* next = next_stated(i);
      const size_t start = m_answer.start_of(figure);
      const bool changed = m_answer.follows_in_clause(figure, k_rises) || m_answer.follows_in_clause(figure, k_falls) ||
                           (next && m_answer.follows(*next, "to") && are_alike(figure, *next));
      const bool is_origin = token(start - 1) == "from" && changed && !m_answer.follows_in_clause(figure, k_ranging);
      const bool is_whole = token(start - 1) == "of" && !m_question.passage.has("in total|total number") &&
                            (token(start - 2) == "#" || (next && m_answer.ends_clause(start - 2)));
      if (is_origin || is_whole || m_answer.follows(figure, k_comparing) ||
          (next && m_answer.precedes(figure, k_arrows) && are_alike(figure, *next)))
        figure.set_aside(Role::comparison);
    }
  }

  /// The year of "$500 in 2023", or null.
  const Figure* year_of(size_t index) const {
    const Figure* next = index + 1 < m_figures.size() ? &m_figures[index + 1] : nullptr;
    const bool follows = next && next->at == m_figures[index].end + 1 && is_one_of(token(next->at - 1), {"in", "for"});
    return follows && is_year(next->number().spelling) && !next->is_stated() ? next : nullptr;
  }

  /// Where figures have their years, the year that was asked about decides among them.
  void find_other_years() {
    const auto is_of_asked_year = [&](size_t index) { return year_of(index) && is_asked(*year_of(index)); };
    if (m_question.asks_change || std::ranges::none_of(std::views::iota(size_t{0}, m_figures.size()), is_of_asked_year))
      return;
    for (size_t i = 0; i < m_figures.size(); ++i) {
      if (is_of_asked_year(i) && m_figures[i].role == Role::comparison) m_figures[i].role = Role::stated;
      if (year_of(i) && !is_of_asked_year(i)) m_figures[i].set_aside(Role::off_topic);
    }
  }

  /// If the question asks how many were "not" shipped, or how many "more" there were, and some figure comes with such a
  /// word, then figures without one are not the answer.
  void find_asked_kind() {
    const bool asks_gap = m_question.passage.has("how many more|how many fewer|how much more|how much less");
    const bool asks_not = m_question.asks_count && m_question.passage.has("not|never");
    const auto is_asked_kind = [&](const Figure& figure) {
      if (asks_gap)
        return m_answer.follows(figure, "difference of|difference is|gap of") ||
               m_answer.precedes(figure, "more|fewer|less");
      return m_answer.precedes(figure, "were not|was not|have not|did not|are not|not|never");
    };
    if ((!asks_gap && !asks_not) || std::ranges::none_of(m_figures, is_asked_kind)) return;
    for (Figure& figure : m_figures) {
      if (!is_asked_kind(figure) && (asks_gap || m_answer.precedes(figure, "were|was|did|are|have")))
        figure.set_aside(Role::working);
    }
  }

  /// Among the next two, since a year may stand between.
  const Figure* next_stated(size_t index) const {
    for (size_t i = index + 1; i < std::min(index + 3, m_figures.size()); ++i) {
      if (m_figures[i].is_stated()) return &m_figures[i];
    }
    return nullptr;
  }

  /// Some figures count only when the answer has no better one: what may be a year or an echo, a result's "1 row", and
  /// the size of a change that was not asked for.
  void find_lesser_figures() {
    const auto role_beside_another = [&](const Figure& figure) {
      const bool counts_subject = !figure.unit.empty() && figure.unit == m_question.subject;
      if (may_be_year(figure) && (!counts_subject || is_asked(figure)) &&
          (token(figure.at + 1) == ":" || !m_answer.follows(figure, k_before_amount)) && !is_cell(figure))
        return Role::year;
      if (is_asked(figure) && !counts_subject && &figure != &m_figures[0] && !m_answer.follows(figure, k_before_amount))
        return Role::echo;
      if (may_be_year(figure) && token(figure.end) == ":" && token(figure.end + 1) == "#") return Role::year;
      if (token(figure.at + 1) == "row" && !m_question.topics.contains("row")) return Role::off_topic;
      if (figure.number().percent && m_question.asks_count) return Role::off_topic;
      const bool is_change =
          !figure.number().percent && (direction_of(m_answer, figure) != 0 || m_answer.precedes(figure, k_more_than));
      const bool is_aside = &figure != &m_figures[0] || token(figure.end) == "to";
      return is_change && is_aside && !m_question.asks_change ? Role::comparison : Role::stated;
    };
    const auto is_better = [&](const Figure& one) {
      return one.is_stated() && role_beside_another(one) == Role::stated;
    };
    if (std::ranges::none_of(m_figures, is_better)) return;
    for (Figure& figure : m_figures) figure.set_aside(role_beside_another(figure));
  }

  /// In a table's second column or later.
  bool is_cell(const Figure& figure) const { return token(figure.at - 1) == "|" && token(figure.at - 2) != "\n"; }

  /// A correction withdraws the figure before it, and "the answer is" every other that could be the answer.
  void find_corrections() {
    static const Phrases verdicts =
        "answer is|answer :|answer is :|answer : \n|correct number is|correct figure is|"
        "correct count is|correct total is|correct value is";
    constexpr size_t k_reach = 40;
    Figure* previous = nullptr;
    const Figure* last_word = nullptr;
    for (Figure& figure : m_figures) {
      if (!figure.is_stated()) continue;
      const bool stands_alone = m_answer.ends_clause(figure.end) || m_answer.precedes(figure, k_in_all);
      if (stands_alone && m_answer.follows(figure, verdicts)) last_word = &figure;
      if (previous && stands_alone && are_alike(*previous, figure) && previous->value != figure.value &&
          figure.at - previous->at < k_reach && k_corrections.found_in(m_tokens, previous->at, figure.at) &&
          !m_answer.follows_in_clause(figure, "if"))
        previous->role = Role::denied;
      previous = &figure;
    }
    for (Figure& figure : m_figures) {
      if (last_word && figure.at < last_word->at && figure.value != last_word->value && are_alike(figure, *last_word))
        figure.set_aside(Role::working);
    }
  }

  Passage& m_answer;
  const util::Strings& m_tokens;
  std::vector<Figure>& m_figures;
  const Question& m_question;
};

}  // namespace

void assign_roles(Passage& answer, const Question& question) {
  RoleAssigner(answer, question).assign();
}

int direction_of(const Passage& answer, const Figure& figure) {
  const size_t start = answer.start_of(figure);
  const auto direction = [&](size_t at) {
    return k_falls.has(answer.token(at)) ? -1 : (k_rises.has(answer.token(at)) ? 1 : 0);
  };
  // "Fell 5%", "a 5% drop" and "5 fewer", but not "5 dropped out".
  if (const int before = direction(start - 1); before != 0) return before;
  static const Phrases after =
      "drop|decline|decrease|fall|reduction|loss|dip|lower|less|fewer|down|contraction|deficit|"
      "shortfall|increase|rise|gain|jump|higher";
  const bool has_article = is_one_of(answer.token(figure.at - 1), {"a", "an"});
  for (size_t at = figure.at + 1; at <= figure.at + (has_article ? 6 : 1) && !answer.ends_clause(at); ++at) {
    if (after.has(answer.token(at))) return direction(at);
  }
  // "Fell sharply by 5%" and "the drop was 5%", but not "fell to 5%".
  const std::string& link = answer.token(start - 1);
  if (!is_one_of(link, {"by", "of", "was", "is", ":"})) return 0;
  const size_t reach = link == "by" ? start - answer.clause_start(start) : 2;
  for (size_t back = 2; back <= reach; ++back) {
    if (direction(start - back) != 0) return direction(start - back);
  }
  return 0;
}

}  // namespace datacharter::answer
