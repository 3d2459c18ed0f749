#include <fmt/core.h>

#include "datacharter/terminal/terminal.hpp"
#include "markdown_writer.hpp"

namespace datacharter::report {

namespace {

std::string sentence(std::string text) {
  if (!text.empty()) text[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(text[0])));
  return text;
}

/// A row for the value or the table's shape, and one for each part of a table that changed.
std::string moved_rows(const record::MovedValue& one, const MarkdownWriter& write) {
  const auto value = [&](const std::string& text) { return text.empty() ? "–" : write.code(text); };
  const auto whole = [&](const std::string& text) {
    return one.is_table && !text.empty() ? write.text(text) : value(text);
  };
  util::Strings remarks = terminal::move_remarks(one);
  if (const std::string relative = terminal::relative_change(one.before, one.after); !relative.empty())
    remarks.insert(remarks.begin(), "**" + relative + "**");
  std::string text = MarkdownWriter::row(
      {write.code(one.name), whole(one.before), whole(one.after), sentence(util::join(remarks, "; "))});
  for (const record::MovedValue::Part& part : one.parts) {
    std::string where = (part.is_total ? "total of " : "") + write.code(part.column);
    if (!part.row.empty()) where += " for " + write.code(part.row);
    if (part.before.empty() || part.after.empty()) where = part.before.empty() ? "a new row" : "a lost row";
    text += MarkdownWriter::row(
        {"↳ " + where, value(part.before), value(part.after), terminal::relative_change(part.before, part.after)});
  }
  return text;
}

std::string moved_table(const record::ValueChanges& values, const MarkdownWriter& write) {
  if (values.unrecorded > 0) {
    return "The baseline holds no expected values, so one that moved would go unseen. A new baseline has them, unless "
           "it is saved with `--baseline-values none`.\n\n";
  }
  if (values.moved.empty() && values.compared > 0)
    return fmt::format("No expected value moved, of the {} compared.\n\n", util::with_commas(values.compared));
  return MarkdownWriter::fit("#### Expected values that moved\n\n| Case | Before | Now | Change |\n|---|--:|--:|---|\n",
                             util::map(values.moved, [&](const auto& one) { return moved_rows(one, write); }), 10'000,
                             "that moved");
}

std::string guide_diffs(const record::BaselineChange& change, const MarkdownWriter& write) {
  constexpr size_t k_diffs_unfolded = 3;
  std::vector<record::InputChange> guides = change.inputs;
  std::erase_if(guides, [](const record::InputChange& one) { return one.diff.empty(); });
  const auto diff = [&](const record::InputChange& one) {
    const std::string title = write.text(sentence(one.description));
    const std::string lines = write.block(one.diff, "diff");
    return guides.size() > k_diffs_unfolded ? MarkdownWriter::folded(title, lines) : title + ":\n\n" + lines;
  };
  return MarkdownWriter::fit("#### Guides\n\n", util::map(guides, diff), 7000, "guides");
}

std::string docs_table(const record::BaselineChange& change, const MarkdownWriter& write) {
  const auto row = [&](const record::DocChange& one) {
    // It goes too when its table is hidden or its column is masked, and then its text is not to be published.
    if (one.after.empty()) return MarkdownWriter::row({write.code(one.name()), "(not shown)", "–"});
    // A long description is shown from just before its first difference.
    constexpr size_t k_long = 400;
    const auto same = static_cast<size_t>(std::ranges::mismatch(one.before, one.after).in1 - one.before.begin());
    const size_t start = same < k_long ? 0 : one.before.rfind(". ", same - 2) + 1;
    const auto side = [&](const std::string& text) {
      return text.empty() ? "–" : (start > 0 ? "… " : "") + write.text(text.substr(start));
    };
    return MarkdownWriter::row({write.code(one.name()), side(one.before), side(one.after)});
  };
  return MarkdownWriter::fit("#### Docs\n\n| Description of | Before | Now |\n|---|---|---|\n",
                             util::map(change.docs, row), 7000, "descriptions");
}

}  // namespace

std::string changes_section(const record::BaselineChange& change, const MarkdownWriter& write) {
  const util::Strings inputs = util::map(terminal::baseline_changes(change), [&](const std::string& one) {
    return "- " + write.text(sentence(one)) + ".\n";
  });
  return "### What changed\n\n" +
         (inputs.empty() ? "No input that both runs record has changed.\n\n"
                         : MarkdownWriter::fit("", inputs, 2500, "changes")) +
         moved_table(change.values, write) + guide_diffs(change, write) + docs_table(change, write);
}

std::string baseline_cases_section(const record::BaselineChange& change, const MarkdownWriter& write) {
  util::Strings items;
  const auto list = [&](std::string_view label, const util::Strings& names) {
    if (!names.empty()) items.push_back(fmt::format("- {}: {}\n", label, write.names(names)));
  };
  util::Strings unsampled;
  for (const bool confirmed : {true, false}) {
    for (const record::Break& one : change.broken) {
      if (one.confirmed != confirmed) continue;
      const std::string name = one.suite + "/" + one.id;
      if (one.now.graded() == 0) {
        unsampled.push_back(name);
        continue;
      }
      items.push_back(fmt::format("- {}: {} {}.\n",
                                  confirmed ? "❌ **Broken, and confirmed**" : "➖ Broken, but not confirmed",
                                  write.code(name), terminal::describe_fresh_samples(one)));
    }
  }
  list("❌ **Broken**", unsampled);
  list("✅ **Fixed**", change.fixed);
  list("Without a verdict in one of the runs", change.unpaired);
  list("Not in the baseline", change.added);
  list("Removed", change.removed);
  if (change.left_out() > 0)
    items.push_back(
        fmt::format("- This run left out {} of the baseline.\n", util::count_of(change.left_out(), "case")));
  return MarkdownWriter::fit("### Cases since the baseline\n\n", items, 4500, "changes to cases");
}

}  // namespace datacharter::report
