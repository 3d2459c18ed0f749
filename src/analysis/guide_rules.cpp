#include "datacharter/analysis/guide_rules.hpp"

#include <fmt/core.h>

#include <array>

#include "datacharter/util/regex.hpp"
#include "datacharter/util/words.hpp"

namespace datacharter::analysis {

namespace {

std::string bare_sql(const std::string& text) {
  std::string bare;
  size_t word = 0;
  // A full stop is no table's dot.
  for (const char c : util::replace_all(util::replace_all(util::lower(text) + " ", ". ", " "), "!=", "<>")) {
    if (c == '"' || c == '`') continue;
    if (c == '.' && word < bare.size() && !util::is_digit(bare[word])) {
      bare.resize(word);
      continue;
    }
    if (c != ' ' && c != '\n' && c != '\t') bare += c;
    if (!util::is_digit(c) && c != '_' && (c < 'a' || c > 'z') && (c & 0x80) == 0) word = bare.size();
  }
  return bare;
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

bool has_terms(const std::string& text, const record::Cause& cause) {
  const util::Words words(text);
  return !cause.terms.empty() && std::ranges::all_of(cause.terms, std::bind_front(has_term, std::cref(words)));
}

bool states_filter(const std::string& sentence, const record::Cause& cause) {
  static const util::Regex excludes(R"(<>|\bNOT\b|\bIS NULL\b|\bDISTINCT FROM\b|\bFALSE\b)");
  static const util::Regex of_leaving_out(
      R"((?ix) \b( exclud | ignor | omit | skip | drop | remov | leave\b.*\bout | left\ out | filter(ed)?\ out
                 | (never|not|n't)\ (be\ )?(count|includ|consider) | (are|is)\ (not|never)\ (an?\ |real\ )?\w+s?\b[.,;\ ]*$ ))");
  static const util::Regex of_keeping(
      R"((?ix) \bonly\b.*\b(count|use|includ|keep|consider) | \b(count|use|includ|keep|consider)\w*\b.*\bonly\b)");
  static const util::Regex denies(R"((?i)\b(not|n't|never) (exclude|ignore|omit|skip|drop|remove|leave|filter))");
  // When the agent has the values too, its mistake is in the form, which only SQL can state.
  const auto is_in_found = [&](const std::string& term) { return util::contains(cause.found, "'" + term + "'"); };
  if (!has_terms(sentence, cause) || denies.search(sentence) || std::ranges::all_of(cause.terms, is_in_found))
    return false;
  if (excludes.search(cause.wanted)) return of_leaving_out.search(sentence).has_value();
  const auto is_defined = [&](const std::string& term) {
    const std::string bare = bare_sql(util::replace_all(sentence, "'", ""));
    return std::ranges::any_of(std::array{"for", "means", "stands", "marks"}, [&](const char* word) {
      return util::contains(sentence, "'" + term + "'") && util::contains(bare, bare_sql(term) + word);
    });
  };
  return of_keeping.search(sentence) || std::ranges::any_of(cause.terms, is_defined);
}

bool states_scale(const std::string& passage, const record::Cause& cause) {
  static const util::Regex factor(R"( ([*/]) ([\d.]+)$)");
  static const util::Regex in_cents(R"((?i)\b(in|are|is) ([a-z]+ )?(cents|pence)\b)");
  const auto wanted = factor.search(cause.wanted);
  if (!wanted || !has_terms(passage, cause)) return false;
  const std::string& sign = (*wanted)[1];
  const std::string& number = (*wanted)[2];
  const util::Regex by_it(fmt::format(R"((?i)\b{}\w*\b[^.]*\bby {}\b)", sign == "/" ? "divid" : "multipl", number));
  return by_it.search(passage) || quotes_sql(passage, sign + number) ||
         (sign + number == "/100" && in_cents.search(passage));
}

bool states_in_words(const std::string& passage, const record::Cause& cause) {
  static const util::Regex of_repeats(R"((?i)\b(distinct|duplicat|dedup|only once))");
  static const util::Regex of_choice(R"((?i)\b(not|never|instead|rather)\b)");
  using enum record::Cause::Kind;
  if (cause.kind == scale) return states_scale(passage, cause);
  const util::Strings sentences =
      util::split(util::replace_all(util::replace_all(passage, "\n", " "), ". ", "\n"), '\n');
  return std::ranges::any_of(sentences, [&](const std::string& sentence) {
    if (cause.kind == filter) return states_filter(sentence, cause);
    if (cause.kind == distinct) return has_terms(sentence, cause) && of_repeats.search(sentence);
    return has_terms(sentence, cause) && quotes_sql(sentence, cause.wanted) && quotes_sql(sentence, cause.found) &&
           of_choice.search(sentence);
  });
}

}  // namespace

util::Strings paragraphs_of(const std::string& guide) {
  util::Strings paragraphs(1);
  bool in_fence = false;
  for (const std::string& line : util::split(guide, '\n')) {
    if (util::trim(line).starts_with("```")) in_fence = !in_fence;
    if (util::trim(line).empty() && !in_fence) {
      paragraphs.emplace_back();
    } else {
      paragraphs.back().append(paragraphs.back().empty() ? "" : "\n").append(line);
    }
  }
  std::erase(paragraphs, "");
  return paragraphs;
}

util::Strings rules_of(const std::string& guide) {
  static const util::Regex item(R"(^(?:[-*+]|\d+[.)])\s)");
  util::Strings rules;
  for (const std::string& paragraph : paragraphs_of(guide)) {
    const bool has_fence = util::contains(paragraph, "```");
    rules.emplace_back();
    for (const std::string& line : util::split(paragraph, '\n')) {
      if (!has_fence && item.search(line)) rules.emplace_back();
      if (has_fence || !line.starts_with('#')) rules.back().append(rules.back().empty() ? "" : "\n").append(line);
    }
  }
  std::erase(rules, "");
  return rules;
}

bool quotes_sql(const std::string& text, const std::string& sql) {
  const std::string whole = bare_sql(text);
  const std::string part = bare_sql(sql);
  for (size_t at = whole.find(part); !part.empty() && at != std::string::npos; at = whole.find(part, at + 1)) {
    // "/ 100" is not in "/ 1000".
    if (!util::is_digit(part.back()) || !util::is_digit(whole[at + part.size()])) return true;
  }
  return false;
}

bool states_rule(const std::string& guide, const record::Cause& cause) {
  // A name alone, or a count of rows, stands in many a guide that has no rule about it.
  const bool is_whole_sql = util::contains_any(cause.wanted, {" ", "("}) && !cause.terms.empty();
  return std::ranges::any_of(rules_of(guide), [&](const std::string& passage) {
    return (is_whole_sql && quotes_sql(passage, cause.wanted)) || states_in_words(passage, cause);
  });
}

}  // namespace datacharter::analysis
