#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace datacharter::data::trait {

// What a piece of text may say about a person.

// One value that holds any of these, anywhere in it, makes its column personal.
constexpr uint32_t k_email = 1U << 0;
constexpr uint32_t k_phone = 1U << 1;        ///< +44 20 7946 0958, (415) 555-0100 or 415-555-0100
constexpr uint32_t k_card = 1U << 2;         ///< 4111 1111 1111 1111
constexpr uint32_t k_national_id = 1U << 3;  ///< 078-05-1120
constexpr uint32_t k_unmistakable = k_email | k_phone | k_card | k_national_id;

// These turn up by chance, so they count only when much of a column has them.
constexpr uint32_t k_local_phone = 1U << 4;  ///< 020 7946 0958
constexpr uint32_t k_bare_card = 1U << 5;
constexpr uint32_t k_iban = 1U << 6;
constexpr uint32_t k_street = 1U << 7;
constexpr uint32_t k_full_name = 1U << 8;
constexpr uint32_t k_given_name = 1U << 9;

// These only bear out, or belie, a column's name.
constexpr uint32_t k_seven_digits = 1U << 10;  ///< Or more, before any decimals.
constexpr uint32_t k_nine_digits = 1U << 11;
constexpr uint32_t k_capitalised = 1U << 12;  ///< Two to four words, as in Oluwaseun Adeyemi.
constexpr uint32_t k_flag = 1U << 13;         ///< yes, no

/// Quick enough for every value of a large file.
uint32_t unmistakable_in(std::string_view value);
uint32_t of(std::string_view value);

/// "email", "phone" and so on. Empty when none of the traits is personal in itself.
std::string kind_of(uint32_t traits);

}  // namespace datacharter::data::trait
