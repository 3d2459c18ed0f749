#include "datacharter/data/personal_names.hpp"

#include <algorithm>
#include <cctype>
#include <vector>

#include "datacharter/util/text.hpp"
#include "datacharter/util/unicode.hpp"

namespace datacharter::data {

namespace {

using Needs = NameClue::Needs;

bool is_listed(std::string_view word, std::string_view list) {
  return util::contains(std::string(" ").append(list).append(" "), std::string(" ").append(word).append(" "));
}

/// In lower case, without digits.
util::Strings words_of(std::string_view name) {
  const auto is = [&](int (*test)(int), size_t i) {
    return i < name.size() && test(static_cast<unsigned char>(name[i])) != 0;
  };
  std::string spaced;
  for (size_t i = 0; i < name.size(); ++i) {
    if (i > 0 && is(std::isupper, i) &&
        (is(std::islower, i - 1) || (is(std::isupper, i - 1) && is(std::islower, i + 1))))
      spaced += ' ';
    spaced += is(std::isdigit, i) ? ' ' : name[i];
  }
  return util::split(util::slug(spaced), '-');
}

bool is_person(std::string_view word) {
  constexpr std::string_view k_people =
      "person people customer cust client user member employee emp staff worker patient student pupil teacher "
      "instructor "
      "professor tutor doctor physician nurse author reviewer contact owner manager supervisor rep salesperson "
      "salesman "
      "guest passenger driver rider buyer cardholder holder applicant candidate subscriber donor volunteer resident "
      "lead recipient sender assignee beneficiary spouse mother father guardian attendee participant player actor "
      "voter kunde kunden";
  return is_listed(word, k_people) || (word.ends_with('s') && is_listed(word.substr(0, word.size() - 1), k_people));
}

struct Rule {
  const char* kind;
  Needs needs;
  /// How the name may end, with its words run together.
  std::string_view endings;
};

const std::vector<Rule> k_rules = {
    {"email", Needs::text, "email emails emailaddress emailaddr emailid mailaddress courriel correo"},
    {"phone", Needs::nothing,
     "phonenumber phonenumbers phoneno phonenum telephonenumber mobilenumber mobileno cellnumber faxnumber "
     "contactnumber contactno msisdn telefon telefono téléphone teléfono telefonnummer"},
    {"phone", Needs::long_numbers,
     "phone phones telephone tel mobile cell cellphone mobilephone homephone workphone fax whatsapp"},
    {"card number", Needs::nothing, "cardnumber cardnum cardno ccnumber ccnum creditcardnumber cvv cvc"},
    {"card number", Needs::long_numbers, "card creditcard pan"},
    {"id number", Needs::nothing,
     "ssn socialsecurity socialsecuritynumber socialsecurityno nationalid nationalidnumber nationalinsurancenumber "
     "ninumber taxid taxnumber passportnumber passportno passportid "
     "driverslicense driverlicense driverslicence drivinglicence licensenumber licencenumber licenseno iban "
     "bankaccount bankaccountnumber policynumber policynum mrn nhsnumber aadhaar cpf"},
    {"id number", Needs::long_numbers, "passport sin nin nino tin dni bsn"},
    {"birth date", Needs::nothing,
     "dob birthday birthdate birthdt dateofbirth datebirth bornon birthdatetime geburtsdatum datedenaissance "
     "fechadenacimiento"},
    {"name", Needs::text,
     "firstname lastname middlename givenname familyname maidenname fullname surname forename nickname fname lname "
     "namefirst namelast username uniqname vorname nachname prénom prenom apellido"},
    {"password or key", Needs::text, "password passwd passwordhash apikey accesstoken refreshtoken secretkey"},
    {"IP address", Needs::text, "ip ips ipaddress ipaddr"},
    {"address", Needs::text,
     "address addresses addr street streetname streetaddress addressline adresse anschrift strasse dirección"},
};

/// Words that may follow the one that says what a column holds.
bool is_qualifier(const std::string& word) {
  return is_listed(word,
                   "line str text txt raw value val clean normalized lower e full primary secondary alt other old new "
                   "home work office personal business "
                   "billing shipping delivery mailing day daytime evening night main to from cc number num no nr c");
}

const Rule* rule_for(const util::Strings& words) {
  for (const Rule& rule : k_rules) {
    std::string ending;
    for (size_t i = words.size(); i-- > 0;) {
      if (is_listed(ending.insert(0, words[i]), rule.endings)) return &rule;
    }
  }
  return nullptr;
}

}  // namespace

NameClue clue_in(std::string_view column, bool in_table_of_people) {
  util::Strings words = words_of(column);
  if (is_listed(words[0], "is has use uses allow allows num n count total") && words.size() > 1) return {};
  while (true) {
    if (const Rule* rule = rule_for(words)) {
      const bool of_a_machine =
          words.size() > 1 && is_listed(words[words.size() - 2], "mac web url contract memory server host");
      return of_a_machine ? NameClue() : NameClue{rule->kind, rule->needs};
    }
    if (words.size() == 1 || !is_qualifier(words.back())) break;
    words.pop_back();
  }
  if (is_person(words.back())) return {"name", Needs::name_like};
  if (!words.back().ends_with("name") && words.back() != "nm") return {};
  // Whose name it is: `authorname`, `customer_name`, or just `name`.
  std::string whose = words.back().substr(0, words.back() == "nm" ? 0 : words.back().size() - 4);
  if (whose.empty() && words.size() > 1) whose = words[words.size() - 2];
  if (whose.empty() || is_listed(whose, "display legal preferred real")) return {in_table_of_people ? "name" : ""};
  if (is_person(whose)) return {"name"};
  return {
      .names_a_thing = is_listed(
          whose, "product item brand company store shop city town state country region category file table campaign")};
}

bool names_people(std::string_view table) {
  util::Strings words = words_of(table);
  // customers_final holds people, and customer_segments does not.
  const auto person = std::ranges::find_if(words.rbegin(), words.rend(), is_person);
  if (person == words.rend()) return false;
  const auto is_version = [](const std::string& word) {
    return is_listed(word,
                     "export data list raw info details master dim table tbl snapshot csv v final copy new old all "
                     "profiles directory");
  };
  return person->ends_with('s') || *person == "people" || *person == "staff" ||
         std::all_of(person.base(), words.end(), is_version);
}

}  // namespace datacharter::data
