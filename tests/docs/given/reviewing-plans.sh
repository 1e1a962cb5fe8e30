#!/usr/bin/env bash
# An applied configuration, a change to it, and three saved plans.
set -e
cat >main.tf <<'END'
variable "environment" {}

resource "terraform_data" "release" {
  triggers_replace = var.environment
}

resource "terraform_data" "settings" {
  input = terraform_data.release.id
}

resource "terraform_data" "web" {
  count = var.environment == "prod" ? var.size : 0
  input = { size = var.size }
}

resource "terraform_data" "old" {
  count = var.environment == "test" ? 1 : 0
}

variable "size" {
  type    = number
  default = 1
}
END
loam apply -auto-approve -var environment=test
echo 'environment = "prod"' >terraform.tfvars
loam plan -out=tfplan
loam plan -out=reviewed.tfplan
loam plan -out=fresh.tfplan -var size=2
