#include "datacharter/record/docs.hpp"

#include <map>

#include "datacharter/util/hash.hpp"

namespace datacharter::record {

namespace {

using DocKey = std::pair<std::string_view, std::string_view>;

DocKey key_of(const Description& description) {
  return {description.subject, description.column};
}

}  // namespace

std::string_view text_in(const Docs& docs, std::string_view subject, std::string_view column) {
  const auto found = std::ranges::lower_bound(docs, DocKey(subject, column), {}, key_of);
  return found != docs.end() && key_of(*found) == DocKey(subject, column) ? std::string_view(found->text) : "";
}

std::string hash_of(const Docs& docs) {
  util::Strings parts;
  for (const auto& [subject, column, text] : docs) parts.insert(parts.end(), {subject, column, text});
  return util::hash(parts);
}

std::vector<DocChange> doc_changes(const Docs& before, const Docs& after) {
  if (before == after) return {};
  std::map<DocKey, std::pair<std::string_view, std::string_view>> texts;
  for (const Description& one : before) texts[key_of(one)].first = one.text;
  for (const Description& one : after) texts[key_of(one)].second = one.text;
  std::vector<DocChange> changes;
  for (const auto& [key, sides] : texts) {
    if (sides.first == sides.second) continue;
    changes.push_back(
        {std::string(key.first), std::string(key.second), std::string(sides.first), std::string(sides.second)});
  }
  return changes;
}

Docs undo(Docs docs, const std::vector<DocChange>& changes) {
  for (const DocChange& change : changes) {
    const DocKey key(change.subject, change.column);
    auto place = std::ranges::lower_bound(docs, key, {}, key_of);
    if (place != docs.end() && key_of(*place) == key) place = docs.erase(place);
    if (!change.before.empty()) docs.insert(place, {change.subject, change.column, change.before});
  }
  return docs;
}

}  // namespace datacharter::record
