#include "datacharter/run/variants.hpp"

#include "datacharter/util/error.hpp"
#include "datacharter/util/secrets.hpp"

namespace datacharter::run {

using record::Variant;
using Kind = record::Contrast::Kind;

namespace {

Variant workspace_variant(const workspace::Workspace& workspace, const std::string& model) {
  Variant variant{.model = model, .parameters = workspace.settings.params};
  std::erase_if(*variant.parameters,
                [](const auto& entry) { return !util::secrets_in(entry.first, entry.second).empty(); });
  for (const auto& guide : workspace.guides) variant.guides.push_back({guide.name, guide.text});
  return variant;
}

/// The guide that a proposed file stands for: the one whose name its path ends with, or else the only one whose file
/// has its name. Any other is a new guide.
std::string proposed_name(const Variant& variant, const std::filesystem::path& file) {
  const std::string path = std::filesystem::absolute(file).lexically_normal();
  std::string longest;
  util::Strings namesakes;
  for (const auto& guide : variant.guides) {
    if (path.ends_with("/" + guide.name) && guide.name.size() > longest.size()) longest = guide.name;
    if (std::filesystem::path(guide.name).filename() == file.filename()) namesakes.push_back(guide.name);
  }
  if (!longest.empty()) return longest;
  if (namesakes.size() > 1) {
    throw BadProposal(
        fmt::format("{} could stand for any of {}. Put it in a folder of the same name as the one you mean.",
                    file.string(), util::join(namesakes)));
  }
  return namesakes.empty() ? file.filename().string() : namesakes[0];
}

/// Lays the files over the variant's guides, and gives their names. An empty file proposes to drop its namesake.
util::Strings propose(Variant& variant, const util::Strings& files) {
  const Variant current = variant;
  util::Strings names;
  for (const auto& file : files) {
    const std::string text = workspace::load_guide(file).text;
    const std::string name = proposed_name(current, file);
    if (util::has(names, name)) throw BadProposal(fmt::format("two of the files are named {}. Rename one.", name));
    const Variant::Guide guide{name, text};
    Variant proposed = variant.with_guide(name, text.empty() ? nullptr : &guide);
    if (proposed.guides == variant.guides) {
      throw BadProposal(file +
                        " changes nothing, so any effect would be noise. To measure a guide that is in guides/ "
                        "already, use --ablate.");
    }
    variant = std::move(proposed);
    names.push_back(name);
  }
  return names;
}

}  // namespace

record::Design design_variants(const workspace::Workspace& workspace, const util::Strings& proposals,
                               const util::Strings& models) {
  const workspace::Settings& settings = workspace.settings;
  const Variant current = workspace_variant(workspace, models[0]);
  Variant scored = current;
  const util::Strings proposed = propose(scored, proposals);
  if (scored.guides.empty() && (settings.compare_guides || settings.ablate)) {
    throw Error("{} needs a guide, or any lift would be noise. Write one as {}.",
                settings.compare_guides ? "--compare-guides" : "--ablate",
                (workspace.root / "guides/NAME.md").string());
  }

  record::Design design;
  const std::string main = design.add("guides", scored);
  const auto against = [&](Kind kind, const std::string& subject, const std::string& name, Variant without) {
    design.contrasts.push_back({subject, main, design.add(name, std::move(without)), kind});
  };
  if (settings.compare_guides) {
    Variant bare = scored;
    bare.guides.clear();
    against(Kind::guides, "guides", "no-guides", bare);
  }
  if (settings.compare_docs) {
    Variant bare = scored;
    bare.docs.emplace();
    bare.docs_off = true;
    against(Kind::docs, "docs", "no-docs", bare);
  }
  if (!proposed.empty()) against(Kind::proposal, util::join(proposed, " + "), "current-guides", current);
  for (const auto& name : proposed.size() > 1 ? proposed : util::Strings())
    against(Kind::proposal, name, "not-proposing-" + name, scored.with_guide(name, current.guide(name)));
  for (const auto& guide : scored.guides) {
    if (settings.ablate)
      against(Kind::ablation, guide.name, "without-" + guide.name, scored.with_guide(guide.name, nullptr));
  }
  for (size_t i = 1; i < models.size(); ++i) {
    Variant other_model = scored;
    other_model.model = models[i];
    design.contrasts.push_back(
        {other_model.model, design.add("model-" + other_model.model, other_model), main, Kind::model});
  }
  return design;
}

}  // namespace datacharter::run
