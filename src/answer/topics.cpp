#include <cmath>

#include "passage.hpp"

namespace datacharter::answer {

namespace {

/// A label is read this many tokens to either side of its figure.
constexpr size_t k_label_reach = 24;

const Phrases k_totals = "total|overall|altogether|in all|combined";
const Phrases k_conclusions =
    "so|therefore|thus|leaving|leaves|net|remain|remains|remaining|after|excluding|exclude|"
    "excluded|without|answer|result|=|≈|now|currently|today|actually|but|however";
const Phrases k_other_times =
    "last year|last month|last quarter|last week|previous|previously|prior|old|ago|earlier|used to|initially|at first|"
    "originally|target|goal|forecast|budget|would have|say|says|said|claims|thought|assumed|you mentioned|you said|you "
    "expected";
const Phrases k_settings = "in|across|from|over|among|for|with";
const Phrases k_subsets = "of them|of which|of whom|of these|of those|including";

/// What the words around a figure say that it is.
struct Label {
  Stems named;           ///< The topics that it shares with the question.
  bool foreign = false;  ///< It has a topic that the question lacks.
  bool total = false;
  bool concludes = false;
  bool other_time = false;
  bool heads_row = false;  ///< As in "North: 12" or a table's row.
};

class TopicWeigher {
public:
  TopicWeigher(Passage& answer, const Question& question)
      : m_answer(answer), m_figures(answer.figures), m_question(question), m_words(answer.tokens) {}

  void weigh() {
    std::vector<size_t> quantities;
    for (size_t i = 0; i < m_figures.size(); ++i) {
      const Figure& figure = m_figures[i];
      if (figure.role == Role::year || figure.role == Role::echo) {
        m_words[figure.at] = figure.number().text();
      } else {
        quantities.push_back(i);
      }
    }
    m_labels.resize(m_figures.size());
    size_t start = 0;
    for (size_t i = 0; i < quantities.size(); ++i) {
      const Figure& figure = m_figures[quantities[i]];
      const size_t next = i + 1 < quantities.size() ? m_figures[quantities[i + 1]].at : m_words.size();
      const size_t end = label_end(figure, next);
      m_labels[quantities[i]] = read_label(figure, start, end);
      start = end;
    }
    restore_asked_comparisons();
    set_aside_others();
  }

private:
  bool ends_sentence(size_t at) const { return is_one_of(m_answer.token(at), {"\n", ".", "!", "?", ";"}); }

  /// Where the figure's label ends. Words between two figures describe the first, up to the end of its clause.
  size_t label_end(const Figure& figure, size_t next) const {
    const size_t limit = std::min(next, figure.at + k_label_reach);
    size_t sentence_end = figure.at + 1;
    while (sentence_end < limit && !ends_sentence(sentence_end)) ++sentence_end;
    if (sentence_end < next || next == m_words.size()) return sentence_end;
    for (size_t at = figure.at + 1; at < next; ++at) {
      if ((m_answer.ends_clause(at) && m_words[at] != ":") ||
          is_one_of(m_words[at], {"and", "compared", "vs", "versus"}))
        return at;
    }
    return figure.end;
  }

  Label read_label(const Figure& figure, size_t earliest, size_t end) const {
    // The cells of a table's row share its heading.
    const bool in_table = m_answer.token(figure.at - 1) == "|";
    size_t start = figure.at;
    while (figure.at - start < k_label_reach && (in_table || start > earliest) && !ends_sentence(start - 1)) --start;
    Label label{.total = k_totals.found_in(m_words, start, end),
                .concludes = !figure.bracketed && k_conclusions.found_in(m_words, start, end),
                .heads_row = in_table || m_answer.token(figure.at - 1) == ":"};
    label.foreign = k_subsets.found_in(m_words, start, std::min(end, figure.at + 2));
    for (size_t at = start; at < end; ++at) {
      if (!is_topic_word(m_words[at])) continue;
      const std::string topic = stem(m_words[at]);
      if (m_question.topics.contains(topic)) {
        label.named.insert(topic);
      } else {
        label.foreign = true;
      }
    }
    label.other_time = k_other_times.found_in(m_words, start, end) && !m_asks_other_time;
    return label;
  }

  /// "Up from 21 last year" does answer a question about last year.
  void restore_asked_comparisons() {
    Stems covered = {m_question.subject};
    for (size_t i = 0; i < m_figures.size(); ++i) {
      if (m_figures[i].is_stated()) covered.insert(m_labels[i].named.begin(), m_labels[i].named.end());
    }
    for (size_t i = 0; i < m_figures.size(); ++i) {
      if (m_figures[i].role == Role::comparison && !m_question.asks_change && !m_labels[i].foreign &&
          !std::ranges::includes(covered, m_labels[i].named))
        m_figures[i].role = Role::stated;
    }
  }

  bool counts_subject(size_t index) const {
    return !m_figures[index].unit.empty() && m_figures[index].unit == m_question.subject;
  }

  /// How many of the question's topics the label has, besides its subject.
  size_t qualifiers_in(const Stems& topics) const { return topics.size() - topics.count(m_question.subject); }

  /// Up to eight figures whose labels fit the question. The other figures are compared with these.
  std::vector<size_t> rivals() const {
    constexpr size_t k_most_rivals = 8;
    std::vector<size_t> found;
    for (size_t i = 0; i < m_figures.size() && found.size() < k_most_rivals; ++i) {
      const bool leads = found.empty() && counts_subject(i);
      if (m_figures[i].is_stated() && !m_figures[i].bracketed && (leads || !m_labels[i].foreign)) found.push_back(i);
    }
    return found;
  }

  /// For "how many customers", the 4 of "26 customers in 4 regions".
  bool counts_something_else(size_t index, size_t rival) const {
    const Figure& figure = m_figures[index];
    const bool is_other_thing = figure.number().money || figure.number().percent ||
                                (!figure.unit.empty() && !m_question.topics.contains(figure.unit) &&
                                 !is_one_of(figure.unit, {"row", "record", "entry", "peopl", "match"}));
    if (figure.unit == "row" && rival > index && counts_subject(rival) && m_labels[rival].concludes) return true;
    const bool is_setting = rival < index && m_figures[rival].unit.empty() && m_answer.follows(figure, k_settings);
    return m_question.asks_count && is_other_thing && (counts_subject(rival) || is_setting) &&
           (rival < index || !m_labels[rival].foreign);
  }

  /// Whether the figure is one of a breakdown: a neighbour of the same kind has a label of its own too.
  bool is_part(size_t index) const {
    const auto is_sibling = [&](size_t other) {
      return other < m_figures.size() && m_labels[other].foreign && are_alike(m_figures[index], m_figures[other]);
    };
    return is_sibling(index - 1) || is_sibling(index + 1);
  }

  /// Whether the figure is the difference of the two before it, as a net amount is.
  bool is_worked_out(size_t index) const {
    if (index < 2 || !are_alike(m_figures[index], m_figures[index - 2])) return false;
    const double difference = m_figures[index - 2].value - std::abs(m_figures[index - 1].value);
    return m_labels[index].heads_row && std::abs(difference - m_figures[index].value) < 0.005;
  }

  /// As in "North: 12, South: 14" or "gross was 600 and net was 512".
  bool are_parallel(size_t a, size_t b) const {
    const std::string& link = m_answer.token(m_figures[a].at - 1);
    return (m_labels[a].heads_row && m_labels[b].heads_row) ||
           (link == m_answer.token(m_figures[b].at - 1) && is_one_of(link, {"is", "was", "has", "had"}));
  }

  bool is_better_answer(size_t rival, size_t index) const {
    const Label& label = m_labels[index];
    const Label& other = m_labels[rival];
    const Figure& figure = m_figures[index];
    if (other.foreign || !label.foreign) return false;
    if (!are_alike(figure, m_figures[rival]) && (figure.unit.empty() || rival > index)) return false;
    if (label.other_time) return true;
    const bool names_more = qualifiers_in(other.named) > qualifiers_in(label.named);
    if (names_more && are_parallel(index, rival)) return true;
    // A topic that neither names may be what the label says in other words.
    if (qualifiers_in(other.named) < qualifiers_in(m_question.topics)) return false;
    if (names_more) return true;
    if (qualifiers_in(label.named) > 0 && !other.total && !m_answer.precedes(figure, k_subsets)) return false;
    if (rival < index) return other.total || !other.named.empty();
    return other.total ? is_part(index) : other.concludes;
  }

  void set_aside_others() {
    for (const size_t rival : rivals()) {
      for (size_t i = 0; i < m_figures.size() && m_figures[rival].is_stated(); ++i) {
        const Label& label = m_labels[i];
        // A figure that the answer concludes with or stresses, or that names more of the question, is never displaced.
        const bool is_safe = i == rival || ((label.concludes || is_worked_out(i)) && !label.other_time) ||
                             (m_figures[i].bold && !m_figures[rival].bold && !label.heads_row) ||
                             (qualifiers_in(label.named) > qualifiers_in(m_labels[rival].named) &&
                              !(label.other_time && m_labels[rival].concludes));
        if (!is_safe && (counts_something_else(i, rival) || is_better_answer(rival, i)))
          m_figures[i].set_aside(Role::off_topic);
      }
    }
  }

  const Passage& m_answer;
  std::vector<Figure>& m_figures;
  const Question& m_question;
  bool m_asks_other_time = m_question.passage.has(k_other_times);
  util::Strings m_words;  ///< The tokens, with years and echoes spelt out, since they label other figures.
  std::vector<Label> m_labels;
};

}  // namespace

void weigh_topics(Passage& answer, const Question& question) {
  TopicWeigher(answer, question).weigh();
}

}  // namespace datacharter::answer
