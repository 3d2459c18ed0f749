#include "datacharter/util/regex.hpp"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <array>
#include <ctime>

#include "datacharter/util/error.hpp"

namespace datacharter::util {

namespace {

constexpr double k_search_seconds = 0.4;
constexpr uint32_t k_heap_kilobytes = 64 * 1024;

// Processor time, so that a busy machine cannot turn a sound pattern into an error.
double thread_seconds() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return static_cast<double>(now.tv_sec) + (static_cast<double>(now.tv_nsec) / 1e9);
}

struct Budget {
  double deadline = thread_seconds() + k_search_seconds;
  unsigned steps = 0;
};

// PCRE2's own match limit starts afresh at each position in the text, so it does not bound a search.
int check_budget(pcre2_callout_block* /*block*/, void* data) {
  auto& budget = *static_cast<Budget*>(data);
  return ++budget.steps % 128 == 0 && thread_seconds() > budget.deadline ? PCRE2_ERROR_MATCHLIMIT : 0;
}

std::string describe(int error) {
  std::array<PCRE2_UCHAR, 200> message{};
  pcre2_get_error_message(error, message.data(), message.size());
  return reinterpret_cast<const char*>(message.data());
}

PCRE2_SPTR code_units(std::string_view text) {
  return reinterpret_cast<PCRE2_SPTR>(text.empty() ? "" : text.data());
}

struct RegexMatch {
  size_t start;
  Strings groups;
};

std::optional<RegexMatch> first_match(const pcre2_code& code, std::string_view text, size_t from, uint32_t options) {
  const std::unique_ptr<pcre2_match_data, decltype(&pcre2_match_data_free)> match(
      pcre2_match_data_create_from_pattern(&code, nullptr), pcre2_match_data_free);
  const std::unique_ptr<pcre2_match_context, decltype(&pcre2_match_context_free)> context(
      pcre2_match_context_create(nullptr), pcre2_match_context_free);
  Budget budget;
  pcre2_set_callout(context.get(), check_budget, &budget);
  pcre2_set_heap_limit(context.get(), k_heap_kilobytes);
  const int result = pcre2_match(&code, code_units(text), text.size(), from, options, match.get(), context.get());
  if (result == PCRE2_ERROR_NOMATCH) return std::nullopt;
  if (result == PCRE2_ERROR_MATCHLIMIT) throw Error("the search was stopped at the limit of {} s", k_search_seconds);
  if (result < 0) throw Error("the search was stopped: {}", describe(result));

  Strings groups(pcre2_get_ovector_count(match.get()));
  const PCRE2_SIZE* bounds = pcre2_get_ovector_pointer(match.get());
  for (size_t i = 0; i < static_cast<size_t>(result); ++i) {
    if (bounds[2 * i] != PCRE2_UNSET) groups[i] = text.substr(bounds[2 * i], bounds[(2 * i) + 1] - bounds[2 * i]);
  }
  return RegexMatch{bounds[0], std::move(groups)};
}

}  // namespace

Regex::Regex(std::string_view pattern) {
  int error = 0;
  PCRE2_SIZE offset = 0;
  pcre2_code* code = pcre2_compile(code_units(pattern), pattern.size(), PCRE2_UTF | PCRE2_UCP | PCRE2_AUTO_CALLOUT,
                                   &error, &offset, nullptr);
  if (!code) throw Error("{} at character {}", describe(error), offset);
  m_code.reset(code, pcre2_code_free);
}

std::optional<Strings> Regex::search(std::string_view text) const {
  auto found = first_match(*m_code, text, 0, 0);
  return found ? std::optional(std::move(found->groups)) : std::nullopt;
}

std::string Regex::replace_all(std::string_view text,
                               const std::function<std::string(const Strings&)>& replacement) const {
  std::string done;
  size_t at = 0;
  while (const auto found = first_match(*m_code, text, at, PCRE2_NOTEMPTY | (at > 0 ? PCRE2_NO_UTF_CHECK : 0))) {
    done.append(text.substr(at, found->start - at)).append(replacement(found->groups));
    at = found->start + found->groups[0].size();
  }
  return done.append(text.substr(at));
}

}  // namespace datacharter::util
