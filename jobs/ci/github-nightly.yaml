# A nightly run that fails on a regression within the night or against earlier nights. Runs collect on a branch,
# and GitHub Pages gets their history, reports and logs. To accept a change, set the repository's variable
# NODEBENCH_BASELINE to the run that the failure names. Before the first night:
# - Set the repository's variable NODEBENCH_PACKAGE to nodebench's git URL, or to a file made by `npm pack`.
# - Set the repository's Pages source to "GitHub Actions". The history replaces any other site there.
name: nodebench nightly

on:
  schedule:
    - cron: '17 3 * * *'
  workflow_dispatch:

permissions: {}

concurrency: nodebench-nightly

env:
  NODEBENCH_PACKAGE: ${{ vars.NODEBENCH_PACKAGE }}
  NODEBENCH_JOB: release-regression
  # The names stay when the releases move on, so that history keeps its series.
  NODEBENCH_FLAGS: --variant previous:kubernetes=1.33 --variant current:kubernetes=1.34
  HISTORY_BRANCH: nodebench-history

jobs:
  measure:
    # A hosted runner is shared and its hardware varies. A machine of your own resolves smaller changes.
    runs-on: ubuntu-24.04
    timeout-minutes: 75
    permissions:
      contents: write
    outputs:
      page: ${{ steps.page.outcome }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - name: Install nodebench
        run: |
          npm install --prefix "$RUNNER_TEMP/nodebench" "${NODEBENCH_PACKAGE:?set this variable of the repository}"
          echo "$RUNNER_TEMP/nodebench/node_modules/.bin" >>"$GITHUB_PATH"

      - name: Run
        run: |
          read -ra flags <<<"$NODEBENCH_FLAGS"
          nodebench run "$NODEBENCH_JOB" "${flags[@]}" --out tonight --timeout 60m
      - name: Check
        if: ${{ !cancelled() && hashFiles('tonight/run.json') != '' }}
        run: nodebench check tonight
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() && hashFiles('tonight/run.json') != '' }}
        with:
          name: results-${{ github.run_attempt }}
          path: tonight

      - name: Add the run to the history branch
        id: history
        if: ${{ !cancelled() && hashFiles('tonight/run.json') != '' }}
        run: |
          if [ -n "$(git ls-remote origin "refs/heads/$HISTORY_BRANCH")" ]; then
            git fetch --depth 1 origin "$HISTORY_BRANCH"
            git worktree add --detach history FETCH_HEAD
          else
            git worktree add --detach history
            git -C history switch --orphan "$HISTORY_BRANCH"
          fi
          night="night-$GITHUB_RUN_NUMBER-$GITHUB_RUN_ATTEMPT"
          mkdir "history/$night"
          cp tonight/run.json tonight/trials.jsonl "history/$night"
          if [ -d tonight/logs ]; then cp -r tonight/logs "history/$night"; fi
          git -C history add --force "$night"
          git -C history -c user.name=nodebench -c user.email=nodebench@users.noreply.github.com \
            commit --message "Add $night"
          git -C history push origin "HEAD:refs/heads/$HISTORY_BRANCH"
      - name: Check against earlier nights, and build the pages
        if: ${{ !cancelled() && steps.history.outcome == 'success' }}
        shell: bash
        env:
          NODEBENCH_BASELINE: ${{ vars.NODEBENCH_BASELINE }}
        run: |
          nodebench history history --check --allow-new ${NODEBENCH_BASELINE:+--baseline "$NODEBENCH_BASELINE"} \
            --html site/index.html --format markdown | tee -a "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-pages-artifact@v3
        id: page
        if: ${{ !cancelled() && hashFiles('site/index.html') != '' }}
        with:
          path: site

  # Also after a regression, which is when the page is wanted most.
  publish:
    needs: measure
    if: ${{ !cancelled() && needs.measure.outputs.page == 'success' }}
    runs-on: ubuntu-24.04
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - uses: actions/deploy-pages@v4
        id: deploy
