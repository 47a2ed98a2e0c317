# A nightly run that fails on a regression within the night or against earlier nights. Runs collect on a branch, and
# the job's artifacts hold their history, reports and logs. To accept a change, set the CI/CD variable
# NODEBENCH_BASELINE to the run that the failure names. Before the first night:
# - Set the CI/CD variable NODEBENCH_PACKAGE to nodebench's git URL, or to a file made by `npm pack`.
# - Under Settings > CI/CD > Job token permissions, allow Git push requests to the repository.
# - Add a nightly pipeline schedule. The runner must run privileged containers, since the node runs inside the job's.
nodebench:
  image: node:22-bookworm
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
  resource_group: nodebench
  timeout: 75m
  variables:
    NODEBENCH_PACKAGE: ''
    NODEBENCH_JOB: release-regression
    # The names stay when the releases move on, so that history keeps its series.
    NODEBENCH_FLAGS: --variant previous:kubernetes=1.33 --variant current:kubernetes=1.34
    HISTORY_BRANCH: nodebench-history
  script:
    - |
      set -e
      npm install --prefix .nodebench "${NODEBENCH_PACKAGE:?set this CI/CD variable}"
      export PATH="$PWD/.nodebench/node_modules/.bin:$PATH" JOB_NAME="$CI_JOB_NAME" BUILD_ID="night-$CI_JOB_ID"
      read -ra flags <<<"$NODEBENCH_FLAGS"
      status=0
      nodebench run "$NODEBENCH_JOB" "${flags[@]}" --out tonight --timeout 60m || status=$?
      test -f tonight/run.json || exit "$status"
      nodebench check tonight || status=$?

      runs=$(mktemp -d)
      git init --quiet "$runs"
      if [ -n "$(git ls-remote "$CI_REPOSITORY_URL" "refs/heads/$HISTORY_BRANCH")" ]; then
        git -C "$runs" pull --quiet --depth 1 "$CI_REPOSITORY_URL" "$HISTORY_BRANCH"
      fi
      mkdir "$runs/$BUILD_ID"
      cp tonight/run.json tonight/trials.jsonl "$runs/$BUILD_ID"
      if [ -d tonight/logs ]; then cp -r tonight/logs "$runs/$BUILD_ID"; fi
      git -C "$runs" add --force .
      git -C "$runs" -c user.name=nodebench -c user.email="nodebench@$CI_SERVER_HOST" commit --quiet --message "Add $BUILD_ID"
      git -C "$runs" push --quiet "$CI_REPOSITORY_URL" "HEAD:refs/heads/$HISTORY_BRANCH" || status=3

      nodebench history "$runs" --check --allow-new ${NODEBENCH_BASELINE:+--baseline "$NODEBENCH_BASELINE"} \
        --html site/index.html --junit site/junit_history.xml || status=$?
      exit "$status"
  artifacts:
    when: always
    paths: [tonight, site]
    reports:
      junit: [tonight/junit.xml, site/junit_history.xml]
