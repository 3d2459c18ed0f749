#include "fragment.hpp"

namespace datacharter::diagnose {

using sql::Tokens;

namespace {

// Each CTE of a chain may use the one before it twice.
constexpr size_t k_longest_key = 20'000;

bool is_keyword(std::string_view word) {
  return util::is_one_of(
      word, {"in",   "and",   "or",     "not", "exists", "over", "filter",  "as",       "when", "then", "else",
             "from", "where", "select", "on",  "join",   "by",   "between", "distinct", "any",  "all",  "having"});
}

std::string key_of_token(const sql::Outline& outline, size_t index) {
  std::string key(outline.word(index));
  if (util::is_one_of(outline.word(index - 2), {"date_trunc", "date_part"}) && outline.word(index - 1) == "(" &&
      key.ends_with('\''))
    return key;
  if (key.empty() || key.ends_with('\'')) return std::string(outline.token(index));
  if (key == "!=" || key == "==") return key == "!=" ? "<>" : "=";
  if (key == "1" && outline.word(index - 2) == "count" && outline.word(index + 1) == ")") return "*";
  if (util::is_digit(key[0]) && util::has(key, '.') && !util::has(key, 'e')) {
    key.erase(key.find_last_not_of('0') + 1);
    if (key.ends_with('.')) key.pop_back();
  }
  if (outline.word(index + 1) != "(" || is_keyword(key))
    std::ranges::transform(key, key.begin(),
                           [](char c) { return c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c; });
  return key;
}

/// The term after the one at `index`, or after all that it opens.
size_t after_term(Terms terms, size_t index) {
  int depth = 0;
  do {
    const std::string& key = terms[index++].key;
    depth += key == "(" || key == "CASE" ? 1 : (key == ")" || key == "END" ? -1 : 0);
  } while (depth > 0 && index < terms.size());
  return index;
}

/// Where a call that starts at `index` ends, or `index` if none starts there.
size_t end_of_call(Terms terms, size_t index) {
  const bool is_call =
      index + 1 < terms.size() && terms[index + 1].key == "(" && std::islower(terms[index].key[0]) != 0;
  return is_call ? after_term(terms, index + 1) : index;
}

void add_columns(Terms terms, std::vector<const Term*>& columns) {
  for (const Term& term : terms) {
    if (term.origin.column) columns.push_back(&term);
    add_columns(term.meaning, columns);
  }
}

Term name_term(const sql::Outline& outline, const sql::Outline::Name& name, Tokens fragment) {
  Term term;
  term.tokens = name.tokens;
  if (name.node->kind == sql::Kind::table) {
    const sql::Relation* relation = outline.query().relation_at(*name.node);
    term.key = relation ? relation->table : util::lower(name.node->path.back());
    if (!name.node->alias.empty())
      term.tokens.end = std::min(fragment.end, term.tokens.end + (outline.word(term.tokens.end) == "as" ? 2 : 1));
  } else if (outline.names().meant_by(*name.node).empty()) {
    term.key = util::lower(outline.text_of(name.tokens));
  } else {
    const sql::Field& field = *outline.names().meant_by(*name.node).front();
    term = column_term(outline, field);
    term.tokens = name.tokens;
    term.is_local = !field.table.empty() && fragment.contains(outline.token_at(field.owner->span.begin));
    const sql::Select* select = outline.select_at(name.tokens.begin);
    if (const sql::Node* from = select ? select->node->first(sql::Role::from) : nullptr) {
      const sql::Fields& all = outline.names().columns_of(*from);
      const auto own = std::ranges::find(all, &field);
      const auto is_alike = [&](const sql::Field* other) { return other->origins == field.origins; };
      term.instance = own == all.end() || field.origins.empty() ? 0 : std::count_if(all.begin(), own, is_alike);
    }
  }
  term.text = outline.text_of(term.tokens);
  return term;
}

}  // namespace

Fragment::Fragment(std::vector<Term> own_terms) : terms(std::move(own_terms)) {
  key = key_of(terms.size() == 1 && !terms[0].meaning.empty() ? terms[0].meaning : terms);
  if (key.size() > k_longest_key) throw Error("the query is too intricate to take apart.");
}

std::vector<const Term*> Fragment::columns() const {
  std::vector<const Term*> found;
  add_columns(terms, found);
  return found;
}

std::set<std::string> Fragment::column_keys() const {
  std::set<std::string> keys;
  for (const Term* column : columns()) keys.insert(column->key);
  return keys;
}

std::string key_of(Terms terms) {
  std::string key;
  for (size_t i = 0; i < terms.size(); ++i) {
    const bool is_tight = i == 0 || util::is_one_of(terms[i].key, {")", ",", ".", "::"}) ||
                          util::is_one_of(terms[i - 1].key, {"(", ".", "::"}) || end_of_call(terms, i - 1) >= i;
    key.append(is_tight ? "" : " ").append(terms[i].key);
  }
  return key;
}

Term column_term(const sql::Outline& outline, const sql::Field& field) {
  const sql::Field* source = &field;
  while (source->expressions.empty() && !source->inputs.empty() && !source->owner->recursive)
    source = source->inputs.front();
  Term term{.key = util::lower(source->name), .text = field.name};
  if (source->expressions.empty() && source->inputs.empty() && !source->origins.empty()) {
    term.origin = source->origins.front();
    term.table = source->owner;
    term.key = term.origin.relation->table + "." + term.origin.column->name;
  } else if (source->expressions.size() == 1 && !outline.item_of(*source->expressions[0]).empty()) {
    Fragment meaning = read_fragment(outline, outline.item_of(*source->expressions[0]));
    const size_t size = meaning.terms.size();
    if (size == 1 && meaning.terms[0].is_column()) {
      term = std::move(meaning.terms[0]);
    } else {
      const bool is_whole = std::max(end_of_call(meaning.terms, 0), after_term(meaning.terms, 0)) == size;
      term.key = is_whole ? meaning.key : "(" + meaning.key + ")";
      term.meaning = std::move(meaning.terms);
    }
  }
  term.field = &field;
  return term;
}

Fragment read_fragment(const sql::Outline& outline, Tokens tokens) {
  tokens = outline.without_brackets(tokens);
  std::vector<Term> terms;
  for (size_t at = tokens.begin; at < tokens.end; at = terms.back().tokens.end) {
    if (const auto* name = outline.name_at(at)) {
      terms.push_back(name_term(outline, *name, tokens));
      continue;
    }
    const bool is_glued = at > tokens.begin && outline.span_of({at - 1, at}).end == outline.span_of({at, at + 1}).begin;
    terms.push_back({key_of_token(outline, at), std::string(outline.token(at)), {at, at + 1}, is_glued});
  }
  return Fragment(std::move(terms));
}

std::string mirrored(std::string_view sign) {
  if (sign == "=" || sign == "<>") return std::string(sign);
  if (!util::is_one_of(sign, {"<", "<=", ">", ">="})) return "";
  return (sign[0] == '<' ? ">" : "<") + std::string(sign.substr(1));
}

Fragment as_condition(Fragment fragment) {
  const Terms terms = fragment.terms;
  std::vector<size_t> signs;
  for (size_t at = 0; at < terms.size(); at = after_term(terms, at)) {
    if (util::is_one_of(terms[at].key, {"OR", "AND", "NOT", "ANY", "ALL"})) return fragment;
    if (!mirrored(terms[at].key).empty()) signs.push_back(at);
  }
  if (signs.size() != 1 || signs[0] == 0) return fragment;
  const Terms left = terms.first(signs[0]);
  const Terms right = terms.subspan(signs[0] + 1);
  // What is tested comes first: a column before a count, a count before a subquery, and a constant last.
  const auto rank = [](Terms side) {
    if (std::ranges::count(side, "SELECT", &Term::key) > 0) return std::pair(2, std::string());
    if (std::ranges::any_of(side, &Term::is_column)) return std::pair(0, key_of(side));
    return std::pair(std::ranges::count(side, "count", &Term::key) > 0 ? 1 : 3, std::string());
  };
  if (right.empty() || rank(left) <= rank(right)) return fragment;
  std::vector<Term> swapped(right.begin(), right.end());
  const std::string sign = mirrored(terms[signs[0]].key);
  swapped.push_back({sign, sign, terms[signs[0]].tokens});
  swapped.insert(swapped.end(), left.begin(), left.end());
  return Fragment(std::move(swapped));
}

Scope::Scope(const sql::Outline& outline, const sql::Select& select, const sql::Dialect& dialect) {
  // Whether a name needs quotes depends on how the query declared it.
  std::map<std::string, std::string_view> spellings;
  for (size_t i = 0; i < outline.size(); ++i) {
    if (!outline.token(i).starts_with('\'')) spellings.emplace(sql::unquoted(outline.token(i)), outline.token(i));
  }
  const auto spelt = [&](const std::string& name) {
    return spellings.contains(name) ? std::string(spellings.at(name)) : dialect.quote_name(name);
  };
  for (const sql::Select* level = &select; level;) {
    const sql::Node* from = level->node->first(sql::Role::from);
    for (const sql::Field* field : from ? outline.names().columns_of(*from) : sql::Fields()) {
      if (field->name.empty()) continue;
      const Term term = column_term(outline, field->is_second_key ? *field->inputs.back() : *field);
      m_columns.push_back({term.key, (field->table.empty() ? "" : spelt(field->table) + ".") + spelt(field->name)});
    }
    // A subquery in an expression can name the columns of the select around it.
    const size_t before = level->whole.begin - 1;
    level = outline.select_at(before);
    if (level && (outline.word(before) != "(" || (*level)[sql::Clause::Kind::from].body.contains(before))) break;
  }
}

const Scope::Column* Scope::find(const std::string& key, size_t instance) const {
  const Column* found = nullptr;
  for (size_t seen = 0; const Column& column : m_columns) {
    if (column.key == key && seen++ <= instance) found = &column;
  }
  return found;
}

std::optional<std::string> Scope::write(Terms terms) const {
  std::string text;
  for (size_t at = 0; at < terms.size(); ++at) {
    const Term& term = terms[at];
    text += term.is_glued ? "" : " ";
    const size_t end = end_of_call(terms, at);
    // This query may have made a column of the call, in a CTE or a subquery.
    if (const Column* made = end > at ? find(key_of(terms.subspan(at, end - at)), 0) : nullptr) {
      text += made->sql;
      at = end - 1;
    } else if (!term.is_column() || term.is_local) {
      text += term.text;
    } else if (const Column* own = find(term.key, term.instance)) {
      text += own->sql;
    } else if (const auto meaning = term.meaning.empty() ? std::nullopt : write(term.meaning)) {
      text += "(" + *meaning + ")";
    } else {
      return std::nullopt;
    }
  }
  return text;
}

}  // namespace datacharter::diagnose
