#include <fmt/core.h>

#include <algorithm>

#include "base/strings.h"
#include "install/identity.h"
#include "install/sources/source.h"
#include "net/oci/repository.h"

namespace loam::install {
namespace {

constexpr std::string_view oci_release_type = "application/vnd.opentofu.provider";
constexpr std::string_view oci_target_type = "application/vnd.opentofu.provider-target";

[[noreturn]] void refuse_oci(const std::string& fault) {
  throw SourceError(SourceError::Kind::invalid, fault);
}

/// Whether `include` leaves a part of the address only one value, so the template may omit it.
bool is_pinned(const Method& method, std::string address::Provider::* part) {
  std::set<std::string_view> values;
  for (const address::Provider& pattern : method.include) {
    const std::string_view value = pattern.*part;
    values.insert(value == terraform_registry ? address::default_registry : value);
  }
  return values.size() == 1 && !values.contains("*");
}

/// "HOST/REPOSITORY"
std::string expand_repository(const Method& method, const address::Provider& provider) {
  static constexpr std::pair<std::string_view, std::string address::Provider::*> symbols[] = {
      {"${hostname}", &address::Provider::host},
      {"${namespace}", &address::Provider::owner},
      {"${type}", &address::Provider::type}};
  std::string text = replace_all(method.location, " ", "");
  for (const auto& [symbol, part] : symbols) {
    if (text.find(symbol) == std::string::npos && !is_pinned(method, part)) {
      refuse_oci(fmt::format("repository_template needs {}, as include allows several", symbol));
    }
    text = replace_all(text, symbol, provider.*part);
  }
  const std::size_t slash = text.find('/');
  if (slash == std::string::npos || !net::oci::is_repository_name(text.substr(slash + 1))) {
    refuse_oci(fmt::format("repository_template gives {}, which is no repository", quote(text)));
  }
  return text;
}

/// Nothing if the registry lacks what `ask` is about.
template <typename Ask>
auto ask_oci(const Ask& ask) -> std::optional<decltype(ask())> {
  using Kind = net::oci::Error::Kind;
  try {
    return ask();
  } catch (const net::oci::Error& failure) {
    if (failure.kind() == Kind::not_found) return std::nullopt;
    if (failure.kind() == Kind::mismatch) throw PackageError(failure.what());
    throw SourceError(
        failure.kind() == Kind::denied ? SourceError::Kind::denied : SourceError::Kind::unavailable,
        failure.what());
  }
}

class OciMirrorSource final : public Source {
 public:
  explicit OciMirrorSource(const SourceSite& site)
      : address_(expand_repository(site.method, site.provider)),
        repository_(site.hosts.download_client(site.method.download_retries),
                    site.hosts.settings().oci,
                    net::canonical_host(address_.substr(0, address_.find('/'))),
                    address_.substr(address_.find('/') + 1)) {}

  [[nodiscard]] std::string name() const override { return "the OCI repository " + address_; }

  [[nodiscard]] std::optional<Listing> list(std::string_view /*platform*/) const override {
    const auto tags = ask_oci([&] { return repository_.tags(); });
    if (!tags) return std::nullopt;
    Listing listing;
    for (const std::string& tag : *tags) {
      const std::string text = replace_all(tag, "_", "+");
      const auto version = Version::parse(text);
      if (version && version->text() == text) listing.versions.insert(*version);
    }
    return listing;
  }

  [[nodiscard]] std::optional<Artifact> find(const Version& version,
                                             std::string_view platform) const override {
    const std::string tag = replace_all(version.text(), "+", "_");
    const std::string origin = fmt::format("{}:{}", address_, tag);
    const auto index = ask_oci([&] { return repository_.manifest(tag); });
    if (!index) return std::nullopt;
    if (index->media_type != net::oci::index_media_type ||
        index->artifact_type != oci_release_type) {
      refuse_oci(fmt::format("{} is no index of the artifact type {}", origin, oci_release_type));
    }
    const auto target = std::ranges::find_if(index->manifests, [&](const auto& entry) {
      return entry.artifact_type == oci_target_type &&
             entry.os + "_" + entry.architecture == platform;
    });
    if (target == index->manifests.end()) return std::nullopt;

    const net::oci::Descriptor layer = find_layer(*target, origin);
    const auto download = [this, layer, origin](const std::string& path,
                                                const net::Progress& progress) {
      const auto found = ask_oci([&] {
        repository_.download_blob(layer, path, progress);
        return true;
      });
      if (!found) refuse_oci(origin + " names a layer that the registry lacks");
    };
    const std::string checksum = replace_all(layer.digest, "sha256:", "zh:");
    return Artifact{.download = download,
                    .origin = origin,
                    .expected = {checksum},
                    .vouched = {checksum},
                    .authentication = "verified checksum"};
  }

 private:
  [[nodiscard]] net::oci::Descriptor find_layer(const net::oci::Descriptor& target,
                                                const std::string& origin) const {
    auto manifest = ask_oci([&] { return repository_.manifest(target.digest); });
    if (!manifest || manifest->artifact_type != oci_target_type) {
      refuse_oci(
          fmt::format("{} lacks a manifest of the artifact type {}", origin, oci_target_type));
    }
    std::vector<net::oci::Descriptor>& layers = manifest->layers;
    std::erase_if(layers, [](const auto& layer) { return layer.media_type != "archive/zip"; });
    if (layers.size() != 1 || !layers.front().digest.starts_with("sha256:")) {
      refuse_oci(origin + " needs exactly one archive/zip layer, with a SHA-256 digest");
    }
    return layers.front();
  }

  std::string address_;
  net::oci::Repository repository_;
};

}  // namespace

std::unique_ptr<Source> oci_mirror_source(const SourceSite& site) {
  return std::make_unique<OciMirrorSource>(site);
}

}  // namespace loam::install
