# Copy to .gitlab-ci.yml, and loam-ci to ci/loam-ci. It needs the variables LOAM_IMAGE (an image of
# yours with loam, bash, git and curl) and LOAM_PLAN_PASSPHRASE (masked), and the credentials of your
# providers and backend. Plans pass from one pipeline to the next through the package registry.
stages: [plan, review, apply, approve]

default:
  image: $LOAM_IMAGE

variables:
  LOAM_DIRECTORY: infra/environments/dev
  PLANS_URL: $CI_API_V4_URL/projects/$CI_PROJECT_ID/packages/generic/loam-plans/1

.merge-request:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event" && $CI_MERGE_REQUEST_SOURCE_PROJECT_ID == $CI_MERGE_REQUEST_PROJECT_ID

plan:
  extends: .merge-request
  stage: plan
  script:
    # In a pipeline for merged results, the checkout is not the source branch's head.
    - LOAM_PULL_HEAD="${CI_MERGE_REQUEST_SOURCE_BRANCH_SHA:-$CI_COMMIT_SHA}" ci/loam-ci plan
    - |
      for file in plans/*; do
        curl -fsS -H "JOB-TOKEN: $CI_JOB_TOKEN" --upload-file "$file" "$PLANS_URL/${file#plans/}"
      done
  artifacts:
    paths: [plans, ci/loam-ci]
    expire_in: 1 day

review:
  extends: .merge-request
  stage: review
  needs: [plan]
  variables:
    GIT_STRATEGY: empty # Showing a plan needs no checkout.
  script:
    - ci/loam-ci review
  artifacts:
    expose_as: plan
    paths: [plan.html, plan.md]

apply:
  stage: apply
  resource_group: loam
  rules:
    - if: $CI_PIPELINE_SOURCE == "push" && $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  script:
    - mkdir -p plans
    - |
      for name in $(ci/loam-ci names); do
        curl -fsSL -H "JOB-TOKEN: $CI_JOB_TOKEN" -o "plans/$name" "$PLANS_URL/$name" || rm -f "plans/$name"
      done
    - ci/loam-ci apply
  artifacts:
    when: on_failure
    paths: [plans]
    expire_in: 1 week
  allow_failure:
    exit_codes: 2 # It stopped with the difference, which leaves `approve` to be run.

approve:
  stage: approve
  resource_group: loam
  rules:
    - if: $CI_PIPELINE_SOURCE == "push" && $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
      when: manual
      allow_failure: true
  script:
    - ci/loam-ci approve
