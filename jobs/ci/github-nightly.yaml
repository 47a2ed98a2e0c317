# A nightly comparison of two releases. Copy it to .github/workflows/, and set the repository's Pages source to
# "GitHub Actions". Outside nodebench's own repository, set the variable NODEBENCH_REPOSITORY to OWNER/NAME.
name: nodebench nightly

on:
  schedule:
    - cron: '17 3 * * *'
  workflow_dispatch:

permissions: {}

concurrency: nodebench-nightly

env:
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
      - uses: actions/checkout@v4
        with:
          repository: ${{ vars.NODEBENCH_REPOSITORY || github.repository }}
          path: .nodebench
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - name: Install nodebench
        working-directory: .nodebench
        run: npm ci && npm link --ignore-scripts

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
          git -C history add "$night"
          git -C history -c user.name=nodebench -c user.email=nodebench@users.noreply.github.com \
            commit --message "Add $night"
          git -C history push origin "HEAD:refs/heads/$HISTORY_BRANCH"
      - name: Build the pages
        if: ${{ !cancelled() && steps.history.outcome == 'success' }}
        id: site
        run: |
          nodebench history history --html site/index.html
          nodebench report tonight --out site/latest.html
      - uses: actions/upload-pages-artifact@v3
        id: page
        if: ${{ !cancelled() && steps.site.outcome == 'success' }}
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
