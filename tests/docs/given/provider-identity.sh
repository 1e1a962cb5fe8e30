#!/usr/bin/env bash
# A root that names a provider without a source, and a module that declares one.
set -e
case $(uname -m) in
  aarch64) platform=linux_arm64 ;;
  *) platform=linux_amd64 ;;
esac
mkdir -p m "$HOME/mirror/registry.opentofu.org/acme/files/1.0.0/$platform"
cp "$PROGRAMS/terraform-provider-files" "$_"
cat >main.tf <<'END'
module "m" {
  source = "./m"
}

provider "files" {}
END
cat >m/versions.tf <<'END'
terraform {
  required_providers {
    files = { source = "acme/files", version = "~> 1.0" }
  }
}
END
echo 'resource "files_directory" "site" { path = "site" }' >m/main.tf
loam init
loam apply -auto-approve
