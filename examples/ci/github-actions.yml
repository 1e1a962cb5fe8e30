# Copy to .github/workflows/loam.yml, and loam-ci to ci/loam-ci. It needs the variable
# LOAM_PACKAGE_URL (your build of Loam's .deb), the secret LOAM_PLAN_PASSPHRASE, and the credentials
# of your providers and backend in the jobs `plan` and `apply`.
name: loam

on:
  pull_request:
    branches: [main]
  push:
    branches: [main]
  workflow_dispatch:
    inputs:
      stopped-run:
        description: The id of the run whose waiting plan you approve
        required: true

permissions: {}

defaults:
  run:
    shell: bash

env:
  LOAM_DIRECTORY: infra/environments/dev
  LOAM_PACKAGE_URL: ${{ vars.LOAM_PACKAGE_URL }}
  LOAM_PLAN_PASSPHRASE: ${{ secrets.LOAM_PLAN_PASSPHRASE }}

jobs:
  plan:
    # A fork gets no secrets, and planning would run its code.
    if: github.event.pull_request.head.repo.full_name == github.repository
    runs-on: ubuntu-24.04
    permissions:
      contents: read
    env:
      LOAM_PULL_HEAD: ${{ github.event.pull_request.head.sha }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: curl -fsSLo /tmp/loam.deb "$LOAM_PACKAGE_URL" && sudo apt-get update && sudo apt-get install -y /tmp/loam.deb
      - run: ci/loam-ci plan
      - uses: actions/upload-artifact@v4
        with:
          name: plans-${{ env.LOAM_PULL_HEAD }}
          path: plans
          overwrite: true

  review:
    needs: plan
    runs-on: ubuntu-24.04
    concurrency:
      group: loam-review-${{ github.event.pull_request.number }}
      cancel-in-progress: true
    permissions:
      contents: read
      pull-requests: write
    steps:
      # Only the script: showing a plan needs no configuration, provider or credential.
      - uses: actions/checkout@v4
        with:
          sparse-checkout: ci
          persist-credentials: false
      - run: curl -fsSLo /tmp/loam.deb "$LOAM_PACKAGE_URL" && sudo apt-get update && sudo apt-get install -y /tmp/loam.deb
      - uses: actions/download-artifact@v4
        with:
          name: plans-${{ github.event.pull_request.head.sha }}
          path: plans
      - run: ci/loam-ci review
      - uses: actions/upload-artifact@v4
        with:
          name: plan-page
          path: plan.html
          overwrite: true
      - run: gh pr comment "$NUMBER" --edit-last --create-if-none --body-file plan.md
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}

  apply:
    if: github.event_name != 'pull_request' && github.ref == 'refs/heads/main'
    runs-on: ubuntu-24.04
    concurrency: loam-apply
    permissions:
      actions: read
      contents: read
      pull-requests: read
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: curl -fsSLo /tmp/loam.deb "$LOAM_PACKAGE_URL" && sudo apt-get update && sudo apt-get install -y /tmp/loam.deb
      - name: Fetch the reviewed plan
        if: github.event_name == 'push'
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          head=$(gh api "repos/$GITHUB_REPOSITORY/commits/$GITHUB_SHA/pulls" \
            --jq 'map(select(.merged_at and .base.ref == "main"))[0].head.sha // empty')
          [[ -n $head ]] || exit 0
          echo "LOAM_PULL_HEAD=$head" >>"$GITHUB_ENV"
          run=$(gh api "repos/$GITHUB_REPOSITORY/actions/artifacts?name=plans-$head" \
            --jq '.artifacts | map(select(.expired | not)) | max_by(.id).workflow_run.id // empty')
          [[ -z $run ]] || gh run download "$run" --name "plans-$head" --dir plans
      - if: github.event_name == 'push'
        run: ci/loam-ci apply
      - if: failure() && github.event_name == 'push'
        uses: actions/upload-artifact@v4
        with:
          name: waiting-plan
          path: plans/*-waiting-*
          if-no-files-found: ignore
          overwrite: true
      - if: github.event_name == 'workflow_dispatch'
        uses: actions/download-artifact@v4
        with:
          name: waiting-plan
          path: plans
          run-id: ${{ inputs.stopped-run }}
          github-token: ${{ github.token }}
      - if: github.event_name == 'workflow_dispatch'
        run: ci/loam-ci approve
