#include "datacharter/intake/archive.hpp"

#include "support/fixture.hpp"
#include "support/zips.hpp"

namespace datacharter::test {

namespace {

intake::Archive opened(const std::string& bytes) {
  const Folder folder;
  folder.write("set.zip", bytes);
  return intake::read_archive(folder.path("set.zip"));
}

Strings suites_in(const Strings& paths) {
  std::vector<Zipped> files;
  for (const auto& path : paths) files.push_back({path, "text"});
  return util::map(opened(zip_of(files)).suites, &intake::Archive::Suite::name);
}

void set_number(std::string& bytes, size_t at, uint64_t number, size_t width) {
  for (size_t i = 0; i < width; ++i) bytes[at + i] = static_cast<char>(number >> (8 * i));
}

/// With the expanded size of its last file changed, in both places that give it.
std::string declaring(std::string bytes, uint32_t size) {
  set_number(bytes, bytes.rfind("PK\1\2") + 24, size, 4);
  set_number(bytes, bytes.rfind("PK\3\4") + 22, size, 4);
  return bytes;
}

}  // namespace

TEST_CASE("an archive's suites are those that a workspace would read") {
  CHECK(suites_in({"evals/b.YML", "evals/finance/a.yaml", "charter.yaml", "dbt/schema.yml", "evals/notes.md",
                   "evals/.hidden.yaml", "evals/drafts/c.yaml", "__MACOSX/evals/b.yml"}) ==
        Strings{"b.YML", "finance/a.yaml"});
  CHECK(suites_in({"set/evals/a.yaml", "set/charter.yaml", "set/other.yaml"}) == Strings{"a.yaml"});
  CHECK(suites_in({"set\\evals\\a.yaml", "./set/evals/b.yaml"}) == Strings{"a.yaml", "b.yaml"});
  CHECK(suites_in({"a.yaml", "charter.yaml", "eval.config.yaml", ".env"}) == Strings{"a.yaml"});

  const intake::Archive archive = opened(zip_of({{"evals/", "", S_IFDIR}, {"evals/a.yaml", "text"}, {"run.sh", ""}}));
  CHECK(archive.suites.at(0).text == "text");
  CHECK(archive.other_files == Strings{"run.sh"});
}

TEST_CASE("an archive is refused whole, with the reason") {
  const auto with = [](const Zipped& file) { return zip_of({{"evals/sound.yaml", "text"}, file}); };
  for (const char* path :
       {"../a.yaml", "evals/../../a.txt", "/tmp/a.yaml", "..\\a.yaml", "C:\\a.yaml", "a/..", ".//a.txt", "./C:/a.yaml"})
    CHECK_THROWS_WITH(opened(with({path, "text"})), says("climbs out"));
  CHECK_THROWS_WITH(opened(with({"data/link", "charter.yaml", S_IFLNK})), says("'data/link' is a link"));
  CHECK_THROWS_WITH(opened(with({"pipe", "", S_IFIFO})), says("not a plain file"));
  CHECK_THROWS_WITH(opened(with({"evals/a.yaml", "text", S_IFREG, true})), says("is encrypted"));
  CHECK_THROWS_WITH(opened(with({"evals/a\nb.yaml", "text"})), says("control character"));
  CHECK_THROWS_WITH(opened(with({"evals/sound.yml", "text"})), says("two of its suites"));
  CHECK_THROWS_WITH(opened(with({"evals/" + std::string(120, 'a') + ".yaml", "text"})), says("120 bytes"));
  CHECK_THROWS_WITH(opened(zip_of({{"charter.yaml", "text"}})), says("no suite"));
  CHECK_THROWS_WITH(opened("Not a zip."), says("not a zip"));

  std::string damaged = with({"evals/a.yaml", "unpackable"});
  damaged[damaged.rfind("PK\3\4") + 30 + std::string_view("evals/a.yaml").size() + 2] ^= 1;
  CHECK_THROWS_WITH(opened(damaged), says("'evals/a.yaml' is damaged"));
}

TEST_CASE("an archive may not expand past its limits, whatever sizes it declares") {
  const std::string largest(size_t{4} << 20, ' ');
  CHECK(opened(zip_of({{"a.yaml", largest}})).suites.at(0).text.size() == largest.size());
  const std::string too_large = zip_of({{"a.yaml", largest + " "}});
  CHECK_THROWS_WITH(opened(too_large), says("limit of 4 MB"));
  CHECK_THROWS_AS(opened(declaring(too_large, 10)), intake::Refusal);
  CHECK_THROWS_WITH(opened(declaring(zip_of({{"a.yaml", "text"}, {"zeros.csv", largest}}), 65 << 20)),
                    says("expands past the limit of 64 MB"));

  std::vector<Zipped> files;
  while (files.size() < 9) files.push_back({fmt::format("{}.yaml", files.size()), largest});
  CHECK_THROWS_WITH(opened(zip_of(files)), says("32 MB in all"));
  files.clear();
  while (files.size() < 201) files.push_back({fmt::format("{}.yaml", files.size()), "text"});
  CHECK_THROWS_WITH(opened(zip_of(files)), says("200 suites"));
}

TEST_CASE("an archive's directory is measured before it is read") {
  constexpr size_t k_long = size_t{33} << 20;
  std::string end = "PK\5\6" + std::string(18, '\0');
  std::string long_end = "PK\6\6" + std::string(52, '\0');
  std::string locator = "PK\6\7" + std::string(16, '\0');
  set_number(long_end, 40, k_long, 8);
  set_number(locator, 8, k_long, 8);
  CHECK_THROWS_WITH(opened(std::string(k_long, '\0') + long_end + locator + end), says("32 MB of names"));
  set_number(end, 12, k_long, 4);
  CHECK_THROWS_WITH(opened(std::string(k_long, '\0') + end), says("32 MB of names"));
}

TEST_CASE("an archive's suites are found however its folder was zipped") {
  CHECK(suites_in({"set/a.yaml", "set/finance/b.yaml", "__MACOSX/set/._a.yaml"}) ==
        Strings{"a.yaml", "finance/b.yaml"});
  CHECK(suites_in({"a.yaml", "finance/b.yaml"}) == Strings{"a.yaml", "finance/b.yaml"});
  CHECK(suites_in({"repo/dbt_project.yml", "repo/set/evals/a.yaml", "repo/venv/lib/evals/b.yaml"}) ==
        Strings{"a.yaml"});
  CHECK(suites_in({"one/evals/a.yaml", "two/evals/b.yaml", "two/other.yaml"}) == Strings{"a.yaml", "b.yaml"});
  CHECK(suites_in({"evals/charter.yaml", "evals/evals/a.yaml", "evals/data/b.yaml"}) == Strings{"a.yaml"});
  CHECK(suites_in({"evals/charter.yaml", "evals/a.yaml"}) == Strings{"a.yaml"});
  CHECK(suites_in({"drafts/evals/a.yaml"}) == Strings{"a.yaml"});
  CHECK(suites_in({"Evals/a.yaml", "compose.yml"}) == Strings{"a.yaml"});
  CHECK(suites_in({"a.yaml", ".github/evals/notes.md", "1:2.txt"}) == Strings{"a.yaml"});
  CHECK(suites_in({"evals/cafe\u0301.yaml"}) == Strings{"caf\u00e9.yaml"});
  CHECK(suites_in({"set/evals/a.yaml", "set/Icon\r"}) == Strings{"a.yaml"});
}

}  // namespace datacharter::test
