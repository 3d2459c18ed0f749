#include <span>

#include "passage.hpp"

namespace datacharter::answer {

namespace {

const Phrases k_conditions = "if|when|with|without|including|excluding|counting|before|after|once";
const Phrases k_hedges = "or|maybe|perhaps|possibly|might|may|could|alternatively|otherwise";
const Phrases k_hedge_fillers = ",|.|;|(|)|-|—|\n|?|it|be|is|also|even|but|and|though|about|around|well|as|equally";

const Phrases k_operators = "+|-|×|x|/|÷|plus|minus|times|divided by";

/// Finds the figures that only mean something together.
class GroupFinder {
public:
  GroupFinder(Passage& answer, const Question& question)
      : m_answer(answer), m_tokens(answer.tokens), m_figures(answer.figures), m_question(question) {}

  void find() {
    find_working();
    for (size_t i = 1; i < m_figures.size(); ++i) relate(i);
    find_lists();
  }

private:
  const std::string& token(size_t at) const { return m_answer.token(at); }

  /// The terms of a sum or a product, on either side of its "=".
  void find_working() {
    static const Phrases equals = "=|≈|equals|gives|makes|leaves|) =|) ×|is";
    const auto is_joined = [&](size_t i) {
      const size_t from = m_figures[i - 1].end - (k_operators.has(token(m_figures[i - 1].end - 1)) ? 1 : 0);
      const size_t length = k_operators.starting_at(m_tokens, from);
      return length > 0 && from + length == m_figures[i].at;
    };
    for (size_t first = 0, last = 0; first < m_figures.size(); first = ++last) {
      while (last + 1 < m_figures.size() && is_joined(last + 1)) ++last;
      const bool solved = m_answer.precedes(m_figures[last], equals) || token(m_figures[first].at - 1) == "=" ||
                          (m_figures[first].bracketed && first > 0);
      for (size_t i = first; solved && last > first && i <= last; ++i) m_figures[i].set_aside(Role::working);
    }
  }

  void join(size_t second, Role role) {
    Figure& a = m_figures[second - 1];
    if (a.role != role) a.group = second - 1;
    m_figures[second].group = a.group;
    a.role = m_figures[second].role = role;
  }

  /// Looks at what stands between a figure and the one before it.
  void relate(size_t second) {
    const Figure& a = m_figures[second - 1];
    const Figure& b = m_figures[second];
    if (!b.is_stated() || (!a.is_stated() && a.role != Role::alternative)) return;
    if (are_alternatives(a, b)) return join(second, Role::alternative);
    if (!a.is_stated() || !is_range(a, b)) return;
    join(second, Role::range);
    // "Prices range from $5 to $26" does tell the highest and the lowest.
    const bool guessed = m_answer.follows_in_clause(a, "somewhere|anywhere|anything|probably|is between");
    if (m_question.asks_least && !guessed) m_figures[second - 1].role = Role::stated;
    if (m_question.asks_most && !guessed) m_figures[second].role = Role::stated;
  }

  bool is_range(const Figure& a, const Figure& b) const {
    const bool touches = a.end + 1 == m_answer.start_of(b) || a.at + 2 == b.at;
    if (!touches || (a.number().percent && !b.number().percent)) return false;
    const std::string& link = token(m_answer.start_of(b) - 1);
    if (link == "and") return m_answer.follows(a, "between");
    if (link == "-") {
      const bool tight = a.number().offset + a.number().spelling.size() + 2 >= b.number().offset;
      return a.value < b.value && (tight || b.value <= 2 * a.value);
    }
    const bool moves =
        m_answer.follows(a, "from") || m_answer.follows_in_clause(a, k_rises) || m_answer.follows_in_clause(a, k_falls);
    return link == "to" && a.value < b.value && (!moves || m_answer.follows_in_clause(a, k_ranging));
  }

  bool are_alternatives(const Figure& a, const Figure& b) const {
    constexpr size_t k_reach = 8;
    static const Phrases rates = "per|a|an|each|/";
    if (b.at - a.end > k_reach || !are_alike(a, b)) return false;
    if (m_answer.follows(a, "either") && k_hedges.found_in(m_tokens, a.at, b.at)) return true;
    // "26, or 28 with the test accounts" commits to 26, and "$1,234,567, or $1.2M" says one thing twice.
    const bool qualifies = m_answer.ends_clause(a.end) && m_answer.precedes(b, k_conditions);
    const bool restates = states(b.number(), {record::ValueKind::exact_number, a.number().text()}, std::nullopt);
    if (qualifies || restates || m_answer.precedes(b, rates)) return false;
    const auto is_filler = [](const std::string& word) { return k_hedges.has(word) || k_hedge_fillers.has(word); };
    return k_hedges.found_in(m_tokens, a.end, b.at) &&
           std::all_of(m_tokens.begin() + a.end, m_tokens.begin() + b.at, is_filler);
  }

  /// Three or more figures with no labels to tell them apart are a list of guesses. So are figures that commas join to
  /// a final "or".
  void find_lists() {
    const auto is_candidate = [](const Figure& one) { return one.is_stated() || one.role == Role::alternative; };
    for (size_t first = 0, last = 0; first < m_figures.size(); first = ++last) {
      bool punctuated = true;
      while (last + 1 < m_figures.size() && is_candidate(m_figures[last]) && is_candidate(m_figures[last + 1]) &&
             are_alike(m_figures[last], m_figures[last + 1]) && m_figures[last].value != m_figures[last + 1].value) {
        const bool bare = is_bare_gap(last);
        if (!bare && !repeats_gap(last)) break;
        punctuated = punctuated && bare && m_figures[last].end != m_figures[last + 1].at;
        ++last;
      }
      const bool hedged = m_figures[last].role == Role::alternative;
      if (last - first + 1 < (punctuated ? (hedged ? 2U : 3U) : 5U) || (!hedged && has_labels(first, last))) continue;
      for (size_t i = first + 1; i <= last; ++i) join(i, Role::alternative);
    }
  }

  /// As in "March, April and May had 5, 6 and 7".
  bool has_labels(size_t first, size_t last) const {
    constexpr size_t k_most_labels = 12;
    return last - first < k_most_labels &&
           (m_answer.precedes(m_figures[last], "respectively|, respectively") ||
            (token(m_figures[last].at - 1) == "and" && m_answer.follows_in_clause(m_figures[first], "and")));
  }

  bool is_bare_gap(size_t first) const {
    static const Phrases separators = ",|;|\n|-|/|•|and|or";
    const Figure& a = m_figures[first];
    const Figure& b = m_figures[first + 1];
    const auto word = [&](size_t at) { return m_tokens.begin() + at; };
    // "24, 25 and 26 customers" names them once.
    const bool same_words = std::equal(word(a.at + 1), word(a.end), word(b.at + 1), word(b.end)) ||
                            (a.end == a.at + 1 && b.end == b.at + 2 && !b.unit.empty());
    return same_words && std::all_of(word(a.end), word(b.at), [](const auto& mark) { return separators.has(mark); });
  }

  /// Whether the same words stand before the next figure as before the one after it, or as before this one.
  bool repeats_gap(size_t first) const {
    const auto gap = [&](size_t i) {
      return std::span(m_tokens).subspan(m_figures[i].at + 1, m_figures[i + 1].at - m_figures[i].at - 1);
    };
    if (gap(first).size() == 1 && gap(first)[0] == "|") return false;
    return (first + 2 < m_figures.size() && std::ranges::equal(gap(first), gap(first + 1))) ||
           (first > 0 && std::ranges::equal(gap(first), gap(first - 1)));
  }

  Passage& m_answer;
  const util::Strings& m_tokens;
  std::vector<Figure>& m_figures;
  const Question& m_question;
};

}  // namespace

void find_groups(Passage& answer, const Question& question) {
  GroupFinder(answer, question).find();
}

}  // namespace datacharter::answer
