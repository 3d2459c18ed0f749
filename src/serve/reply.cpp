#include "datacharter/serve/reply.hpp"

#include <nlohmann/json.hpp>

#include "datacharter/util/unicode.hpp"

namespace datacharter::serve {

net::Outgoing json_reply(const Json& body, int status) {
  return {status, "application/json", util::dump(body)};
}

Json fields_of(const net::Incoming& request, const util::Strings& known) {
  constexpr util::JsonLimits k_limits{.depth = 4};
  if (request.body.empty()) return Json::object();
  if (const std::string excess = util::passed_json_limit(request.body, k_limits); !excess.empty())
    throw Rejection(400, fmt::format("the body {}.", excess));
  Json fields = util::parse_json(request.body);
  if (!fields.is_object()) throw Rejection(400, "the body must be a JSON object.");
  for (const auto& [key, value] : fields.items()) {
    const std::string shown = util::excerpt(key, 60);
    if (!util::has(known, key))
      throw Rejection(400, fmt::format("there is no field '{}'. {}", shown, util::suggest(shown, known)));
  }
  return fields;
}

std::string text_field(const Json& fields, const std::string& key, size_t most_bytes) {
  const Json& value = util::member(fields, key);
  if (!value.is_null() && (!value.is_string() || util::text_of(fields, key).size() > most_bytes))
    throw Rejection(400, fmt::format("'{}' must be text of at most {}.", key, util::count_of(most_bytes, "byte")));
  return util::text_of(fields, key);
}

util::Strings names_field(const Json& fields, const std::string& key, size_t most_names) {
  constexpr size_t k_name_bytes = 300;
  const Json& value = util::member(fields, key);
  if (value.is_null()) return {};
  const auto is_name = [](const Json& name) {
    return name.is_string() && name.get_ref<const std::string&>().size() <= k_name_bytes;
  };
  if (!value.is_array() || value.size() > most_names || !std::ranges::all_of(value, is_name)) {
    throw Rejection(400, fmt::format("'{}' must be a list of at most {}, each of at most {} bytes.", key,
                                     util::count_of(most_names, "name"), k_name_bytes));
  }
  return value.get<util::Strings>();
}

std::optional<std::string> scalar_field(const Json& fields, const std::string& key) {
  const Json& value = util::member(fields, key);
  if (value.is_null()) return std::nullopt;
  if (!value.is_number() && !value.is_boolean())
    throw Rejection(400, fmt::format("'{}' takes a number or a boolean, without quotes.", key));
  return util::dump(value);
}

size_t query_count(const net::Incoming& request, const std::string& key, size_t usual, size_t most) {
  if (!request.query.contains(key)) return usual;
  const auto count = util::parse_integer(request.query.at(key));
  if (!count || *count < 0 || std::cmp_greater(*count, most))
    throw Rejection(400, fmt::format("'{}' must be a whole number from 0 to {}.", key, util::with_commas(most)));
  return *count;
}

}  // namespace datacharter::serve
