# Copy it to the top of the repository, and loam-ci to ci/loam-ci. Make three triggers, which differ
# in _COMMAND: `plan` for pull requests (with comment control for forks), `apply` for pushes to the
# branch, and a manual one with `approve`. It needs an image of yours with loam, bash and git, a
# bucket, and the secret "loam-plan-passphrase" in Secret Manager.
substitutions:
  _COMMAND: plan
  _DIRECTORY: infra/environments/dev
  _IMAGE: us-docker.pkg.dev/PROJECT/tools/loam
  _PLANS: gs://BUCKET/plans

options:
  logging: CLOUD_LOGGING_ONLY
  env:
    - COMMAND=$_COMMAND
    - COMMIT=$COMMIT_SHA
    - KEPT_PLANS=$_PLANS
    - LOAM_DIRECTORY=$_DIRECTORY
    - LOAM_PLANS=/workspace/plans

availableSecrets:
  secretManager:
    - versionName: projects/$PROJECT_ID/secrets/loam-plan-passphrase/versions/latest
      env: LOAM_PLAN_PASSPHRASE

steps:
  - id: fetch
    name: gcr.io/google.com/cloudsdktool/cloud-sdk:slim
    script: |
      #!/usr/bin/env bash
      set -euo pipefail
      mkdir -p plans
      case $COMMAND in
        apply) for name in $(ci/loam-ci names); do gcloud storage cp "$KEPT_PLANS/$name" plans || true; done ;;
        approve) gcloud storage cp "$KEPT_PLANS/*-waiting-$COMMIT.tfplan" plans ;;
      esac

  - id: run
    name: $_IMAGE
    secretEnv: [LOAM_PLAN_PASSPHRASE]
    allowExitCodes: [2] # It stopped with the difference; the last step keeps its plan, and fails.
    script: |
      #!/usr/bin/env bash
      ci/loam-ci "$COMMAND"

  - id: review
    name: $_IMAGE
    dir: review
    secretEnv: [LOAM_PLAN_PASSPHRASE]
    script: |
      #!/usr/bin/env bash
      if [[ $COMMAND == plan ]]; then ../ci/loam-ci review; fi

  - id: keep
    name: gcr.io/google.com/cloudsdktool/cloud-sdk:slim
    script: |
      #!/usr/bin/env bash
      set -euo pipefail
      if [[ $COMMAND == plan ]]; then
        gcloud storage cp plans/* "$KEPT_PLANS/"
        gcloud storage cp review/plan.html "$KEPT_PLANS/$COMMIT.html"
      elif [[ $COMMAND == apply ]] && compgen -G 'plans/*-waiting-*'; then
        gcloud storage cp plans/*-waiting-* "$KEPT_PLANS/"
        echo "Nothing was applied. Read the plan above, then run the trigger that approves."
        exit 1
      fi

timeout: 3600s
