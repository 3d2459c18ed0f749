#include "postgres_values.hpp"

#include <charconv>

#include "datacharter/util/regex.hpp"
#include "spelling.hpp"

namespace datacharter::client {

namespace {

// The OIDs of built-in types never change.
namespace oid {
constexpr unsigned k_bool = 16, k_bytea = 17, k_int8 = 20, k_int2 = 21, k_int4 = 23, k_oid = 26, k_json = 114,
                   k_float4 = 700, k_float8 = 701, k_money = 790, k_date = 1082, k_time = 1083, k_timestamp = 1114,
                   k_timestamptz = 1184, k_interval = 1186, k_timetz = 1266, k_numeric = 1700, k_jsonb = 3802;
}  // namespace oid

record::ValueKind kind_of_oid(unsigned type) {
  using enum record::ValueKind;
  switch (type) {
    case oid::k_bool: return boolean;
    case oid::k_int2:
    case oid::k_int4:
    case oid::k_int8:
    case oid::k_oid:
    case oid::k_numeric:
    case oid::k_money: return exact_number;
    case oid::k_float4: return single_float;
    case oid::k_float8: return float_number;
    case oid::k_json:
    case oid::k_jsonb: return json;
    case oid::k_date:
    case oid::k_time:
    case oid::k_timetz:
    case oid::k_timestamp:
    case oid::k_timestamptz:
    case oid::k_interval: return temporal;
    default: return text;
  }
}

/// Signs, symbols and separators are the locale's, but the count of decimals is fixed.
std::string from_money(std::string_view text, size_t scale) {
  std::string digits;
  std::ranges::copy_if(text, std::back_inserter(digits), util::is_digit);
  if (scale > 0 && digits.size() > scale) digits.insert(digits.size() - scale, ".");
  return text.find_first_of("-(") == std::string_view::npos ? digits : '-' + digits;
}

std::string from_hex(std::string_view text) {
  std::string bytes;
  for (size_t i = text.starts_with("\\x") ? 2 : 0; i + 2 <= text.size(); i += 2) {
    unsigned char byte = 0;
    std::from_chars(&text[i], &text[i] + 2, byte, 16);
    bytes += static_cast<char>(byte);
  }
  return spell_bytes(bytes);
}

std::string from_interval(std::string_view text) {
  static const util::Regex span(
      R"(^(?:\+?(-?\d+) years? ?)?(?:\+?(-?\d+) mons? ?)?(?:\+?(-?\d+) days? ?)?\+?([-\d:.]*)$)");
  const auto parts = span.search(text);
  if (!parts) return std::string(text);
  const auto part = [&](size_t index) { return interval_count((*parts)[index]); };
  return spell_interval((part(1) * 12) + part(2), part(3), (*parts)[4]);
}

std::string from_moment(std::string_view text) {
  if (!text.ends_with(" BC")) return spell_time(text);
  std::string moment(text.substr(0, text.size() - 3));
  return moment.insert(std::min(moment.size(), moment.find(' ')), " (BC)");
}

/// Such as {{1,NULL},{"a \"b\"",c}}, perhaps after its bounds.
std::string from_array(std::string_view text, unsigned item_type, const PostgresValues& values) {
  std::string list;
  for (size_t i = text.find('{'); i < text.size(); ++i) {
    if (text[i] == '{' || text[i] == '}') {
      list += text[i] == '{' ? '[' : ']';
    } else if (text[i] == ',') {
      list += ", ";
    } else {
      const bool quoted = text[i] == '"';
      std::string item;
      for (i += quoted ? 1 : 0; i < text.size() && (quoted ? text[i] != '"' : text[i] != ',' && text[i] != '}'); ++i) {
        if (text[i] == '\\' && i + 1 < text.size()) ++i;
        item += text[i];
      }
      if (!quoted) --i;
      list += !quoted && item == "NULL" ? item : spell_part(values.spell(item, item_type), kind_of_oid(item_type));
    }
  }
  return list;
}

}  // namespace

record::Column PostgresValues::column(std::string name, unsigned type) const {
  const auto item = items.find(type);
  if (item == items.end()) return {std::move(name), kind_of_oid(type)};
  return {std::move(name), record::ValueKind::list, {{"", kind_of_oid(item->second)}}};
}

bool PostgresValues::is_spelt(unsigned type) const {
  if (type == oid::k_int2 || type == oid::k_int4 || type == oid::k_int8) return true;
  return kind_of_oid(type) == record::ValueKind::text && type != oid::k_bytea && !items.contains(type);
}

std::string PostgresValues::spell(std::string_view text, unsigned type) const {
  switch (type) {
    case oid::k_bool: return text == "t" ? "true" : "false";
    case oid::k_bytea: return from_hex(text);
    case oid::k_money: return from_money(text, money_scale);
    case oid::k_interval: return from_interval(text);
    case oid::k_float4:
    case oid::k_float8:
    case oid::k_numeric: return spell_float(text);
    case oid::k_date:
    case oid::k_timetz:
    case oid::k_timestamp:
    case oid::k_timestamptz: return from_moment(text);
    default: break;
  }
  const auto item = items.find(type);
  return item == items.end() ? std::string(text) : from_array(text, item->second, *this);
}

}  // namespace datacharter::client
