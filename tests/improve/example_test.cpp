#include "datacharter/draft/guide_text.hpp"
#include "support/commands.hpp"

namespace datacharter::test {

namespace {

/// What an agent that knows nothing of the shop has been told by its guides.
class ShopKnowledge {
public:
  explicit ShopKnowledge(const std::string& prompt)
      : m_paragraphs(
            analysis::paragraphs_of(util::lower(prompt.substr(std::min(prompt.find("# Guides"), prompt.size()))))) {}

  std::string sql_for(const std::string& question) const {
    const bool knows_void = is_told({"'void'"});
    const std::string live = knows_void ? "status <> 'void'" : "";
    const std::string real = is_told({"<> 'q'"}) ? "kind <> 'Q'" : "";
    const std::string fiscal = is_told({"fiscal", "2025-04-01"}) ? "placed_on BETWEEN '2025-04-01' AND '2026-03-31'"
                                                                 : "placed_on BETWEEN '2026-01-01' AND '2026-12-31'";
    const std::string net =
        is_told({"net revenue", "refunds"}) ? "(sum(total) - (SELECT sum(amount) FROM refunds))" : "sum(total)";
    const std::string of_items = is_told({"quantity", "unit_price"})
                                     ? dollars("sum(quantity * unit_price)", "unit_price")
                                     : dollars("sum(total)", "total");
    const std::vector<std::pair<const char*, std::string>> queries = {
        {"products do we", select("count(*)", "products")},
        {"damaged", select("count(*)", "refunds", {"reason = 'damaged'"})},
        {"first order", select("min(placed_on)", "orders")},
        {"in the US", select("count(*)", "customers", {"country = 'US'", real})},
        {"wholesale",
         select("count(*)", "customers", {is_told({"wholesale", "'w'"}) ? "kind = 'W'" : "kind = 'wholesale'"})},
        {"many customers", select("count(*)", "customers", {real})},
        {"we taken", select("count(*)", "orders", {live})},
        {"cancelled", select("count(*)", "orders", {knows_void ? "status = 'void'" : "status = 'cancelled'"})},
        {"app channel", select("count(*)", "orders", {"channel = 'app'", live})},
        {"highest", select(dollars("max(list_price)", "list_price"), "products")},
        {"refunded", select(dollars("sum(amount)", "refunds.amount"), "refunds")},
        {"total sales", select(dollars("sum(total)", "total"), "orders", {live})},
        {"average", select(dollars("avg(total)", "total"), "orders", {live})},
        {"net revenue", select(dollars(net, "total"), "orders", {live})},
        {"placed in fiscal", select("count(*)", "orders", {fiscal, live})},
        {"sales in fiscal", select(dollars("sum(total)", "total"), "orders", {fiscal, live})},
        {"teaware",
         select(of_items, "order_items JOIN orders ON orders.id = order_id JOIN products ON products.id = product_id",
                {"category = 'teaware'", live})},
        {"lowest", "SELECT title FROM products ORDER BY list_price LIMIT 1"}};
    return std::ranges::find_if(queries, [&](const auto& one) { return util::contains(question, one.first); })->second;
  }

private:
  bool is_told(const Strings& words) const {
    return std::ranges::any_of(m_paragraphs, [&](const std::string& paragraph) {
      return std::ranges::all_of(words, [&](const std::string& word) { return util::contains(paragraph, word); });
    });
  }

  /// It must be told so of that very column, or of amounts in general.
  std::string dollars(const std::string& value, const std::string& column) const {
    return is_told({"cents", column}) || is_told({"cents", "amounts of money"}) ? value + " / 100" : value;
  }

  static std::string select(const std::string& value, const std::string& from, Strings conditions = {}) {
    std::erase(conditions, "");
    return fmt::format("SELECT {} FROM {}{}{}", value, from, conditions.empty() ? "" : " WHERE ",
                       util::join(conditions, " AND "));
  }

  Strings m_paragraphs;
};

class TeaShop : public Fixture {
public:
  TeaShop() {
    std::filesystem::remove_all(folder.path());
    std::filesystem::copy(k_root / "examples/ecommerce", folder.path(), std::filesystem::copy_options::recursive);
    std::filesystem::remove_all(folder.path(".datacharter"));
  }

  void hire(bool reads_guides) {
    endpoint.play([reads_guides](const Request& request) {
      if (!request.first_turn()) return say(rows_of(request.last()));
      return run_sql(ShopKnowledge(reads_guides ? request.system() : "").sql_for(request.question()));
    });
  }

  void forget_guides() const { std::filesystem::remove_all(folder.path("guides")); }

  int passes() const {
    const Strings verdicts = util::split(eval().verdicts(), ' ');
    return static_cast<int>(std::ranges::count(verdicts, "pass"));
  }
};

}  // namespace

TEST_CASE_METHOD(TeaShop, "improve recovers nine tenths of the example's lift within four plain runs' calls") {
  hire(true);
  const int with_guides = passes();
  const size_t plain_run = calls();
  forget_guides();
  const int without = passes();
  REQUIRE(with_guides == 18);
  REQUIRE(without == 4);

  std::filesystem::remove_all(folder.path(".datacharter"));
  hire(true);
  const Exit exit = run_command(*this, "improve", {"--apply"});
  CHECK(exit.status == 0);
  CHECK(calls() <= 4 * plain_run);
  CHECK_THAT(exit.out, says("7 held-out cases, too few to tell"));
  CHECK(passes() - without >= 0.9 * (with_guides - without));
  CHECK_THAT(folder.read_all("guides"), !says("teaware") && !says("'app'") && !says("'US'"));
  CHECK_THAT(run_command(*this, "check").out, !says("gives away"));
}

TEST_CASE_METHOD(TeaShop, "for an agent that ignores guides, improve proposes nothing") {
  hire(false);
  const std::string guides = folder.read_all("guides");
  const Exit told = run_command(*this, "improve", {"--apply"});
  CHECK_THAT(told.out,
             says("No rule to propose") && says("orders.md already says it") && says("money.md already says it"));
  CHECK(folder.read_all("guides") == guides);

  forget_guides();
  const Exit exit = run_command(*this, "improve");
  CHECK(exit.status == 0);
  CHECK_THAT(exit.out, says("No rule to propose") && says("no case was shown to need it"));
  CHECK_FALSE(std::filesystem::exists(folder.path("guides")));
}

}  // namespace datacharter::test
