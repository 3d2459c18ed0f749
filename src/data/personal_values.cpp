#include "datacharter/data/personal_values.hpp"

#include <algorithm>
#include <unordered_set>

#include "datacharter/util/regex.hpp"
#include "datacharter/util/text.hpp"
#include "datacharter/util/unicode.hpp"

namespace datacharter::data::trait {

namespace {

using util::is_digit;

bool is_letter(char c) {
  return ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || (c & 0x80) != 0;
}

bool is_word(char c) {
  return is_digit(c) || is_letter(c) || c == '_';
}

bool has_email(std::string_view value) {
  for (size_t at = value.find('@', 1); at != std::string_view::npos; at = value.find('@', at + 1)) {
    size_t end = at + 1;
    while (end < value.size() && (is_word(value[end]) || value[end] == '-' || value[end] == '.')) ++end;
    std::string_view host = value.substr(at + 1, end - at - 1);
    while (host.ends_with('.')) host.remove_suffix(1);
    const size_t dot = host.rfind('.');
    if (!is_word(value[at - 1]) || dot == std::string_view::npos || dot == 0) continue;
    const std::string_view ending = host.substr(dot + 1);
    const bool is_image = util::is_one_of(ending, {"png", "jpg", "jpeg", "svg", "gif", "webp"});  // logo@2x.png
    const bool is_repository = value.substr(0, at).ends_with("git") && value.substr(end).starts_with(':');
    if (ending.size() >= 2 && std::ranges::all_of(ending, is_letter) && !is_image && !is_repository) return true;
  }
  return false;
}

bool is_card_number(std::string_view digits) {
  const bool issued = digits.size() == 16
                          ? util::has(std::string_view("456"), digits[0]) ||
                                util::is_one_of(digits.substr(0, 2), {"22", "23", "24", "25", "26", "27", "35"})
                          : digits.size() == 15 && (digits.starts_with("34") || digits.starts_with("37"));
  int luhn = 0;
  for (size_t i = 0; i < digits.size(); ++i) {
    const int digit = (digits[digits.size() - 1 - i] - '0') * (i % 2 == 0 ? 1 : 2);
    luhn += (digit / 10) + (digit % 10);
  }
  return issued && luhn % 10 == 0;
}

/// `run` is digits with the marks that people put between them.
uint32_t traits_of_number(std::string_view run) {
  std::string digits;
  std::string form;
  for (const char c : run) {
    if (is_digit(c)) digits += c;
    form += is_digit(c) ? '9' : c;
  }
  if (util::contains_any(form, {"(999) 999-9999", "(999)999-9999", "(999) 999 9999"})) return k_phone;
  if (form.starts_with("1-") || form.starts_with("9-")) form.erase(0, 2);
  if (util::is_one_of(form, {"999-999-9999", "999.999.9999"})) return k_phone;
  if (form == "999-99-9999") return k_national_id;
  if (is_card_number(digits)) {
    if (util::is_one_of(util::replace_all(form, "-", " "), {"9999 9999 9999 9999", "9999 999999 99999"})) return k_card;
    if (digits.size() == run.size()) return k_bare_card;
  }
  if (digits.size() < 9 || digits.size() > 15) return 0;
  // +40.712776 and +1234567.89 are a latitude and an amount.
  if (run[0] == '+') return std::ranges::count(run, '.') == 1 || digits[0] == '0' || digits.size() < 10 ? 0 : k_phone;
  const bool spaced = util::has(run, ' ') && !util::contains_any(run, {".", "-"});
  return spaced && ((digits[0] == '0' && digits[1] != '0') || form == "999 999 9999") ? k_local_phone : 0;
}

uint32_t traits_of_numbers(std::string_view value) {
  constexpr long k_fewest_digits = 9;
  if (value.size() < k_fewest_digits || std::ranges::count_if(value, is_digit) < k_fewest_digits) return 0;
  uint32_t traits = 0;
  const auto joins = [](char c) { return is_word(c) || c == '-'; };
  for (size_t start = 0; start < value.size(); ++start) {
    if (!is_digit(value[start]) && value[start] != '+' && value[start] != '(') continue;
    const size_t stop = std::min(value.find_first_not_of("0123456789 ().-", start + 1), value.size());
    std::string_view run = value.substr(start, stop - start);
    run = run.substr(0, run.find_last_of("0123456789") + 1);
    if (run.starts_with('(') && !util::has(run, ')')) run.remove_prefix(1);
    const size_t end = (run.data() - value.data()) + run.size();
    const bool inside_code =
        (start > 0 && joins(value[start - 1])) || (end < value.size() && joins(value[end]) && value[end] != 'x');
    if (!inside_code && run.size() >= k_fewest_digits) {
      traits |= traits_of_number(run);
      // Another number may stand beside it: "ticket 12 415-555-0100".
      for (const auto& part : util::has(run, ' ') ? util::split(run, ' ') : util::Strings()) {
        if (part.size() >= k_fewest_digits)
          traits |= traits_of_number(part.ends_with('.') ? part.substr(0, part.size() - 1) : part);
      }
    }
    start = stop - 1;
  }
  return traits;
}

bool is_iban(std::string_view value) {
  if (value.size() < 15 || value.size() > 42 || !is_letter(value[0]) || !is_letter(value[1]) || !is_digit(value[2]))
    return false;
  int remainder = 0;
  const std::string turned = std::string(value.substr(4)).append(value.substr(0, 4));
  for (const char c : turned) {
    if (c == ' ') continue;
    if (!is_digit(c) && (c < 'A' || c > 'Z')) return false;
    remainder = (is_digit(c) ? (remainder * 10) + (c - '0') : (remainder * 100) + (c - 'A' + 10)) % 97;
  }
  return remainder == 1;
}

bool is_street_address(std::string_view value) {
  static const util::Regex address(
      R"((?i)(^|, )\d{1,6}[a-z]?,? (?!inch|speed|wheel|gb\b|tb\b)([\w.'-]+ ){1,4}(st|street|ave|avenue|rd|road|blvd|boulevard|ln|lane|dr|drive|ct|court|way|pl|place|terrace|close|hwy|highway|pkwy|parkway|circle|square|crescent)\b(?! (?!south|north|east|west|suite|unit|apt|flat)(?-i:[a-z])))"
      R"(|^\d{1,4},? (rue|avenue|boulevard|chemin) \w|(straße|strasse|str\.|gasse|straat|laan|gatan|vägen) \d|^(calle|avenida|rua|via|viale) \D+\d|^p\.? ?o\.? box \d)");
  constexpr size_t k_longest = 200;
  return value.size() <= k_longest && util::has(value, ' ') && std::ranges::any_of(value, is_digit) &&
         address.search(value).has_value();
}

// Common in many countries, and seldom a place, a month or a plain word.
bool is_given_name(std::string_view word) {
  static const std::unordered_set<std::string> names = [] {
    const util::Strings list = util::split(
        "aaron abdul abigail ada adam aditya adrian ahmed aisha akira alan albert alejandro alex alexander alexandra "
        "ali alice alicia amanda amelia amir amit amy ana andrea andreas andrew andrzej angela anil ann anna anne "
        "anthony antonio arjun arthur ashley ava barbara ben benjamin betty bill bob bradley brandon brenda brian "
        "bruce bruno camila carl carla carlos carmen carol caroline catherine charles charlie chen chloe chris "
        "christian christina christine christopher cindy claire clara claudia craig cynthia dan dana daniel daniela "
        "danielle dave david deborah deepak denise dennis diana diane diego dmitri donald donna doris dorothy douglas "
        "dylan eduardo edward elena elijah elizabeth ella ellen emil emily emma eric erik erin ethan eva eve evelyn "
        "fatima felix fernando fiona francesca francesco francisco frank fred gabriel gabriela gary george gerald "
        "giovanni giulia giuseppe gloria grace greg gregory hannah hans harold harry hassan heather helen henry "
        "hiroshi hugo ian ibrahim igor ingrid irene irina isaac isabel isabella ivan jack jacob jacqueline james jane "
        "janet jason javier jean jeff jeffrey jennifer jeremy jerry jesse jessica jim joan joanna joe johan john jonas "
        "jonathan jorge jose joseph joshua josé joyce joão juan judith judy julia julian julie justin jürgen karen "
        "karl kate katherine kathleen katie keith kelly kenji kenneth kevin kimberly klaus kyle larry lars laura "
        "lauren lawrence lea leah lena leo leon li liam linda lisa lori louis luca lucas lucia lucy luis lukas luke "
        "manuel marco marcus margaret maria marie marilyn mario mark marta martha martin mary maría mateo matt matthew "
        "matthias megan mehmet mei melissa mia michael michelle miguel mike mohamed mohammed monica muhammad mustafa "
        "nadia nancy natalia natalie natasha nathan neha nicholas nick nicolas nicole nina noah nora olga oliver "
        "olivia omar oscar pablo pamela patricia patrick paul paula paulo pedro peter petra philip pierre piotr pooja "
        "priya rachel rafael rahul raj rajesh ralph ravi raymond rebecca ricardo richard rita robert roberto roger "
        "rohan ronald rosa ruth ryan sabine sally sam samantha samuel sandra sanjay sara sarah scott sean sebastian "
        "sergei sharon shirley simon sophia sophie stefan stephanie stephen steve steven susan sven tanya teresa "
        "theresa thomas tiffany tim timothy tina todd tom tony tyler valentina vanessa victor vikram vincent vladimir "
        "walter wei wendy william wolfgang yuki yusuf zachary zoe",
        ' ');
    return std::unordered_set<std::string>(list.begin(), list.end());
  }();
  return names.contains(util::lower(word));
}

uint32_t traits_of_name(std::string_view value) {
  constexpr size_t k_longest = 50;
  if (value.empty() || value.size() > k_longest || std::ranges::any_of(value, is_digit)) return 0;
  util::Strings words = util::split(value, ' ');
  if (words.size() == 1) return is_given_name(value) ? k_given_name : 0;
  if (words.size() > 4 ||
      util::is_one_of(util::slug(words.back()), {"inc", "ltd", "llc", "co", "corp", "gmbh", "group", "sons"}))
    return 0;
  // "Smith, Ann" and "Dr. Ann Smith"
  const bool second =
      words[0].ends_with(',') || util::is_one_of(util::slug(words[0]), {"mr", "mrs", "ms", "dr", "prof"});
  const auto is_capitalised = [](const std::string& word) {
    return !word.empty() && is_letter(word[0]) && (word[0] < 'a' || word[0] > 'z');
  };
  return (is_given_name(words[second ? 1 : 0]) ? k_full_name : 0) |
         (is_capitalised(words[0]) && is_capitalised(words.back()) ? k_capitalised : 0);
}

}  // namespace

uint32_t unmistakable_in(std::string_view value) {
  return (has_email(value) ? k_email : 0) | (traits_of_numbers(value) & k_unmistakable);
}

uint32_t of(std::string_view value) {
  value = util::trim(value);
  const auto digits = std::ranges::count_if(
      value.substr(0, std::ranges::count(value, '.') == 1 ? value.find('.') : value.size()), is_digit);
  const bool is_flag = value.size() <= 5 && util::is_one_of(util::lower(value), {"yes", "no", "y", "n", "true", "false",
                                                                                 "t", "f", "0", "1"});
  return (has_email(value) ? k_email : 0) | traits_of_numbers(value) | (is_iban(value) ? k_iban : 0) |
         (is_street_address(value) ? k_street : 0) | traits_of_name(value) | (digits >= 7 ? k_seven_digits : 0) |
         (digits >= 9 ? k_nine_digits : 0) | (is_flag ? k_flag : 0);
}

std::string kind_of(uint32_t traits) {
  if ((traits & k_email) != 0) return "email";
  if ((traits & (k_phone | k_local_phone)) != 0) return "phone";
  if ((traits & (k_card | k_bare_card)) != 0) return "card number";
  if ((traits & (k_national_id | k_iban)) != 0) return "id number";
  if ((traits & k_street) != 0) return "address";
  return (traits & (k_full_name | k_given_name)) != 0 ? "name" : "";
}

}  // namespace datacharter::data::trait
