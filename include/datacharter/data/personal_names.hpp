#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace datacharter::data {

/// What a column's name says of it.
struct NameClue {
  enum class Needs : uint8_t {
    text,          ///< A number called `email` is a count.
    long_numbers,  ///< `mobile` may be a channel, and `phone` a sum of sales.
    name_like,     ///< `customer` may be a code.
    nothing,
  };

  std::string kind;  ///< "email", "phone" and so on. Empty when the name suggests nothing personal.
  Needs needs = Needs::text;
  bool names_a_thing = false;  ///< As `product_name` does, whatever its values look like.
};

/// Goes by whole words, however they are joined: `sbCustEmail` is an email, and `email_opt_in` is not.
NameClue clue_in(std::string_view column, bool in_table_of_people);

bool names_people(std::string_view table);

}  // namespace datacharter::data
