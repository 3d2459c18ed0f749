#include "trino_values.hpp"

#include <nlohmann/json.hpp>
#include <openssl/evp.h>

#include "datacharter/sql/sql_text.hpp"
#include "spelling.hpp"

namespace datacharter::client {

namespace {

record::ValueKind kind_of_trino(std::string_view name) {
  using enum record::ValueKind;
  if (util::is_one_of(name, {"tinyint", "smallint", "integer", "bigint", "decimal"})) return exact_number;
  if (name == "double") return float_number;
  if (name == "real") return single_float;
  if (name == "boolean") return boolean;
  if (name == "array") return list;
  if (name == "row") return structure;
  if (name == "map") return map;
  if (name == "json") return json;
  return name == "date" || name.starts_with("time") || name.starts_with("interval") ? temporal : text;
}

std::string from_base64(const std::string& text) {
  std::string bytes(text.size(), '\0');
  const int size = EVP_DecodeBlock(reinterpret_cast<unsigned char*>(bytes.data()),
                                   reinterpret_cast<const unsigned char*>(text.data()), static_cast<int>(text.size()));
  bytes.resize(static_cast<size_t>(std::max<std::ptrdiff_t>(0, size - std::ranges::count(text, '='))));
  return bytes;
}

/// Years and months, as -1-2, or days and a time, as -3 04:05:06.000. The sign is of the whole.
std::string from_trino_interval(std::string_view text) {
  const long long sign = text.starts_with('-') ? -1 : 1;
  if (sign < 0) text.remove_prefix(1);
  const size_t middle = text.find_first_of("- ");
  const long long first = interval_count(text.substr(0, middle));
  const std::string rest(text.substr(middle + 1));
  if (util::has(text, ':')) return spell_interval(0, sign * first, (sign < 0 ? "-" : "") + rest);
  return spell_interval(sign * ((first * 12) + interval_count(rest)), 0, "");
}

}  // namespace

TrinoType::TrinoType(const Json& signature)
    : name(util::lower(util::text_of(signature, "rawType"))), kind(kind_of_trino(name)) {
  for (const Json& argument : util::member(signature, "arguments")) {
    const Json& value = util::member(argument, "value");
    if (util::text_of(argument, "kind") == "TYPE") parts.emplace_back(value);
    if (util::text_of(argument, "kind") != "NAMED_TYPE") continue;
    parts.emplace_back(util::member(value, "typeSignature"));
    if (const Json& field = util::member(value, "fieldName"); !field.is_null())
      fields.push_back(util::text_of(field, "name"));
  }
}

record::Column TrinoType::column(std::string column_name) const {
  record::Column column{std::move(column_name), kind};
  for (const TrinoType& part : parts) column.parts.push_back(part.column(""));
  return column;
}

record::Cell TrinoValues::spell(const Json& value, const TrinoType& type) {
  if (value.is_null()) return std::nullopt;
  if (value.is_structured() && !type.parts.empty()) return spell_nested(value, type);
  const std::string text = util::as_text(value);
  if (record::is_float(type.kind)) return spell_float(text);
  if (type.name == "varbinary") return spell_bytes(from_base64(text));
  if (type.name == "timestamp with time zone") return spell_zoned(text);
  if (type.name.starts_with("interval")) return from_trino_interval(text);
  return type.kind == record::ValueKind::temporal ? spell_time(text) : text;
}

std::string TrinoValues::spell_nested(const Json& value, const TrinoType& type) {
  const auto part = [&](const Json& item, const TrinoType& item_type) {
    return spell_part(spell(item, item_type), item_type.kind);
  };
  if (type.kind != record::ValueKind::list &&
      type.parts.size() != (type.kind == record::ValueKind::map ? 2 : value.size()))
    fail_as_misfit();
  const bool has_names = type.fields.size() == type.parts.size();
  util::Strings items;
  for (const auto& entry : value.items()) {
    if (type.kind == record::ValueKind::list) {
      items.push_back(part(entry.value(), type.parts[0]));
    } else if (type.kind == record::ValueKind::map) {
      items.push_back(part(entry.key(), type.parts[0]) + "=" + part(entry.value(), type.parts.at(1)));
    } else {
      const size_t place = items.size();
      items.push_back((has_names ? spell_quoted(type.fields.at(place)) + ": " : "") +
                      part(entry.value(), type.parts.at(place)));
    }
  }
  if (type.kind == record::ValueKind::list) return '[' + util::join(items) + ']';
  return type.kind == record::ValueKind::map || has_names ? '{' + util::join(items) + '}'
                                                          : '(' + util::join(items) + ')';
}

std::string TrinoValues::spell_zoned(const std::string& text) {
  if (text.ends_with(" UTC")) return spell_time(text.substr(0, text.size() - 4) + "+00");
  if (util::contains_any(text, {" +", " -"})) return spell_time(text);
  if (!m_zones) m_zones.emplace(m_instance.emplace(""));
  return m_zones->column(fmt::format("SELECT {}::TIMESTAMPTZ", sql::quote_text(text))).at(0);
}

}  // namespace datacharter::client
