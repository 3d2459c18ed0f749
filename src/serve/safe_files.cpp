#include "safe_files.hpp"

#include "datacharter/report/redactor.hpp"
#include "datacharter/util/files.hpp"
#include "datacharter/util/regex.hpp"
#include "datacharter/util/temp_folder.hpp"
#include "datacharter/util/unicode.hpp"
#include "datacharter/workspace/workspace.hpp"

namespace datacharter::serve {

namespace fs = std::filesystem;

namespace {

/// The loader gives the line on which a check starts, and an engine gives no place, but quotes the word at fault. When
/// just one line of that check has the word, this is that line.
int line_at_fault(const util::Strings& lines, const workspace::Diagnostic& problem) {
  static const util::Regex quoted(R"re("(\w+)")re");
  const int first = problem.where.line;
  const auto word = quoted.search(problem.message);
  if (!word || first < 1 || std::cmp_greater(first, lines.size())) return first;
  const util::Regex whole_word(fmt::format(R"((?i)\b{}\b)", (*word)[1]));
  const auto indent_of = [&](size_t line) { return lines[line - 1].find_first_not_of(" \r"); };
  std::vector<int> found;
  for (int line = first; std::cmp_less_equal(line, lines.size()); ++line) {
    if (line > first && indent_of(line) <= indent_of(first)) break;
    if (whole_word.search(lines[line - 1])) found.push_back(line);
  }
  return found.size() == 1 ? found[0] : first;
}

}  // namespace

void reject_link(const fs::path& root, const fs::path& relative) {
  fs::path walked;
  for (const fs::path& part : relative) {
    walked /= part;
    if (fs::is_symlink(root / walked))
      throw Rejection(403, fmt::format("{} is a symbolic link, which the server does not follow.", walked.string()));
  }
}

std::string bytes_of(const fs::path& root, const std::string& relative) {
  const fs::path path = root / relative;
  reject_link(root, relative);
  if (!fs::is_regular_file(path)) throw Rejection(404, fmt::format("there is no file {}.", relative));
  const size_t size = fs::file_size(path);
  if (size > k_most_file_bytes)
    throw Rejection(413,
                    fmt::format("{} is larger than the editor's limit of {} MB.", relative, k_most_file_bytes >> 20));
  std::string bytes = util::read_bytes(path, k_most_file_bytes >> 20);
  if (util::first_invalid_utf8(bytes) != std::string::npos)
    throw Rejection(422, fmt::format("{} is not UTF-8 text. Save it with that encoding.", relative));
  return bytes;
}

util::FileLock lock_files(const fs::path& root) {
  return util::FileLock::acquire(workspace::create_state_folder(root) / "edit.lock");
}

void replace_file(const fs::path& path, const std::string& text) {
  util::prepare_to_write(path);
  const util::TempFolder beside(path.parent_path());
  const fs::path staged = beside.path() / path.filename();
  util::write_file(staged, text);
  if (fs::exists(path)) fs::permissions(staged, fs::status(path).permissions());
  fs::rename(staged, path);
}

void validate(const fs::path& root, const fs::path& shown, const std::string& text,
              const std::function<void(const fs::path&)>& load) {
  const util::TempFolder folder(workspace::create_state_folder(root));
  const fs::path staged = folder.path() / shown.filename();
  util::write_file(staged, text);
  const auto rejection = [&](const workspace::Invalid& invalid) {
    const report::Redactor redactor(root);
    const auto show = [&](const std::string& said) {
      return redactor.redact(util::replace_all(said, staged.string(), shown.string()));
    };
    const util::Strings lines = util::split(text, '\n');
    Json problems = Json::array();
    for (const workspace::Diagnostic& one : invalid.problems()) {
      const int line = one.where.file == staged.string() ? line_at_fault(lines, one) : 0;
      problems.push_back(
          {{"line", line > 0 ? Json(line) : Json()}, {"message", show(line > 0 ? one.message : one.text())}});
    }
    return Rejection(422, show(invalid.what()), {{"problems", std::move(problems)}});
  };
  try {
    load(staged);
  } catch (const workspace::Invalid& invalid) {
    throw rejection(invalid);
  } catch (const Error& error) {
    throw rejection(workspace::Invalid({workspace::Diagnostic{.message = error.what()}}));
  }
}

}  // namespace datacharter::serve
