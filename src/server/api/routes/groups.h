#pragma once

#include <string>

#include "server/api/route.h"

// The parts of the table of routes. Each declares its rows beside their handlers.
namespace loam::server::api {

[[nodiscard]] Routes deployment_routes();
[[nodiscard]] Routes preview_routes();
/// What previews and revisions leave: logs, plan views, changes and resources.
[[nodiscard]] Routes run_routes();
[[nodiscard]] Routes state_routes();
[[nodiscard]] Routes backend_routes();
[[nodiscard]] Routes operation_routes();
[[nodiscard]] Routes access_routes();
[[nodiscard]] Routes site_routes();

[[nodiscard]] inline std::string location_path(const char* rest = "") {
  return std::string("/v1/projects/{project}/locations/{location}") + rest;
}
[[nodiscard]] inline std::string deployment_path(const char* rest = "") {
  return location_path("/deployments/{deployment}") + rest;
}
[[nodiscard]] inline std::string revision_path(const char* rest = "") {
  return deployment_path("/revisions/{revision}") + rest;
}
[[nodiscard]] inline std::string preview_path(const char* rest = "") {
  return location_path("/previews/{preview}") + rest;
}

inline constexpr Parameter unit_parameter{"unit", Shape::Kind::text,
                                          "The unit's folder, in a Terragrunt tree."};

}  // namespace loam::server::api
