#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "datacharter/grade/scalar.hpp"

namespace datacharter::grade {

/// `digits` times ten to the power of `exponent`. 1.20M is 120 and 4.
struct StatedNumber {
  std::string digits;  ///< Those that are significant; "0" for zero.
  int exponent = 0;
  bool negative = false;
  bool percent = false;
  std::string spelling;  ///< As it stands in the text, less any sign.

  /// As a plain number. `shift` moves the decimal point to the right.
  std::string text(int shift = 0) const;
};

/// The numbers that English prose states. Digits in a code block, a date, a time, a word or a list's marker are none.
std::vector<StatedNumber> numbers_in(std::string_view prose);

/// Whether it is the expected number. Without a tolerance, it may be rounded to two significant digits or more.
bool states(const StatedNumber& number, const Scalar& expected, const std::optional<workspace::Tolerance>& tolerance);

}  // namespace datacharter::grade
