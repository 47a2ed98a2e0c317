/** Inlined in every page. The tones are blue and vermilion, never green and red, and always come with words. */
export const STYLES = `
:root {
  color-scheme: light dark;
  --paper: #fff; --panel: #f6f8fa; --ink: #1c2128; --quiet: #59636e; --line: #d8dee4;
  --good: #0b62a8; --bad: #b04300; --doubt: #7d5c00;
}
@media screen and (prefers-color-scheme: dark) {
  :root {
    --paper: #12161c; --panel: #1b212a; --ink: #e2e7ed; --quiet: #9aa4b0; --line: #303844;
    --good: #6cb8f2; --bad: #ff9a5c; --doubt: #dcc06a;
  }
}
* { box-sizing: border-box; }
body {
  max-width: 1160px; margin: 0 auto; padding: 28px clamp(14px, 3vw, 32px) 40px;
  background: var(--paper); color: var(--ink);
  font: 15px/1.5 system-ui, sans-serif; overflow-wrap: anywhere;
}
h1 { margin: 0 0 6px; font-size: 26px; line-height: 1.25; }
h2 { margin: 30px 0 10px; padding-bottom: 5px; border-bottom: 1px solid var(--line); font-size: 18px; }
h3 { margin: 22px 0 4px; font-size: 15px; }
p, ul { margin: 8px 0; }
ul { padding-left: 20px; }
li + li { margin-top: 3px; }
a { color: var(--good); text-decoration: none; }
a:hover { text-decoration: underline; }
#answer { margin: 12px 0; padding: 6px 16px; border: 1px solid var(--line); border-radius: 6px; background: var(--panel); }
#answer p:first-child { font-size: 17px; font-weight: 600; }
#answer p:nth-child(2) { font-weight: 600; }
#answer ul { color: inherit; font-size: inherit; margin: 8px 0; }
header ul { margin: 0; padding: 0; list-style: none; color: var(--quiet); font-size: 14px; }
header li + li { margin-top: 0; }
header li.doubt {
  margin-top: 8px; padding: 6px 12px; border-left: 3px solid; background: var(--panel); font-weight: 600;
}
nav { display: flex; flex-wrap: wrap; gap: 2px 16px; margin-top: 12px; font-size: 13px; }
footer { margin-top: 36px; color: var(--quiet); font-size: 13px; }
pre { padding: 10px 12px; border-radius: 4px; background: var(--panel); font-size: 13px; white-space: pre-wrap; }
summary { margin: 8px 0; color: var(--good); font-size: 14px; cursor: pointer; }

.good { color: var(--good); }
.bad { color: var(--bad); }
.doubt { color: var(--doubt); }
.quiet { color: var(--quiet); }
.strong, td.good, td.bad { font-weight: 600; }
p.quiet { font-size: 13px; }

.verdicts { display: grid; grid-template-columns: 7.5em minmax(0, 1fr); gap: 5px 10px; margin: 8px 0; }
h3 + .verdicts { margin: 0; font-size: 14px; }
.verdicts dt { font-weight: 600; }
.verdicts dd { margin: 0; }
.verdicts .why { display: block; color: var(--quiet); font-size: 13px; }

.table {
  margin: 10px 0; overflow-x: auto;
  /* A shadow at the right edge, covered once there is nothing more to scroll to. */
  background: linear-gradient(var(--paper) 0 0) right / 24px 100% no-repeat local,
    linear-gradient(to left, var(--line), transparent) right / 16px 100% no-repeat;
}
.table + .table { margin-top: 22px; }
table { min-width: 60%; border-collapse: collapse; font-size: 13px; font-variant-numeric: tabular-nums; }
th, td { padding: 4px 10px; text-align: left; vertical-align: top; white-space: nowrap; }
th:first-child, td:first-child { padding-left: 0; }
th { color: var(--quiet); font-weight: 600; }
tbody tr { border-top: 1px solid var(--line); }
tbody tr.continued { border-top-color: transparent; }
.continued > :first-child { color: transparent; }
.number { text-align: right; }
.long { min-width: 220px; white-space: normal; }

.charts { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(var(--least), 100%), 1fr)); gap: 14px 22px; }
figure { min-width: 0; margin: 8px 0; break-inside: avoid; }
figcaption { font-size: 13px; font-weight: 600; }
figure p.quiet { margin: 2px 0 0; font-size: 12px; }
.legend { display: flex; flex-wrap: wrap; gap: 0 12px; font-size: 12px; }
.plot { display: block; width: 100%; height: auto; margin-top: 4px; }
figure > :not(.wide) > .plot { max-width: 440px; }
.narrow { display: none; }
.save { font-size: 12px; }
.plot a:hover > *, .plot a:focus > * { stroke: var(--ink); stroke-width: 2; }

/* A trial opens over the page when a link names it, which takes no script. */
.trial { display: none; }
.trial:target {
  display: block; position: fixed; z-index: 1; inset: 0 0 0 auto; width: min(640px, 100%); padding: 0 20px 20px;
  overflow-y: auto; background: var(--paper); border-left: 1px solid var(--line); box-shadow: 0 0 24px #0004;
}
.trial .close { float: right; margin: 14px 0 0 12px; padding: 6px 10px; }
@media print { .save { display: none; } }
@media (max-width: 860px) {
  .wide { display: none; }
  .narrow { display: block; }
  .charts { grid-template-columns: repeat(auto-fill, minmax(min(315px, 100%), 1fr)); }
}
@media (max-width: 520px) {
  h1 { font-size: 21px; }
  .verdicts { display: block; }
  .verdicts dd { margin-bottom: 8px; }
  /* Each row becomes a card: its keys on top, and each figure under its column's title. */
  .table { background: none; }
  table, tbody { display: block; }
  thead { display: none; }
  tbody tr { display: flex; flex-wrap: wrap; gap: 2px 16px; padding: 6px 0; }
  tbody tr.continued { border-top-color: var(--line); }
  .continued > :first-child { color: inherit; }
  td, td.long, td.number { min-width: 0; padding: 0; text-align: left; white-space: normal; }
  td:not([data-title]) { font-weight: 600; }
  tr:has(> :not([data-title]))::after { content: ''; order: 1; flex-basis: 100%; }
  td[data-title] { order: 2; }
  td:empty { display: none; }
  td[data-title]::before { content: attr(data-title); display: block; color: var(--quiet); font-size: 11px; font-weight: 400; }
}
`;
