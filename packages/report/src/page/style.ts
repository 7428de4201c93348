import { markup } from '../markup.js';

/** A table of at least so many columns needs so many pixels. */
export const TABLE_SIZES = [
  { columns: 6, width: 560 },
  { columns: 8, width: 680 },
  { columns: 10, width: 940 },
  { columns: 14, width: 9999 },
];

const NARROW_TABLES = TABLE_SIZES.map(
  ({ columns, width }) => markup`
@container (width < ${width}px) {
  table.of-${columns} {
    thead { display: none; }
    tbody tr { display: grid; grid-template-columns: repeat(auto-fill, minmax(104px, 1fr)); gap: 4px 8px; padding: 8px 0; border-bottom: 1px solid var(--line); }
    tbody tr > td { display: block; align-self: end; min-width: 0; padding: 0; border: 0; text-align: left; }
    tbody tr > td:first-child { grid-column: 1 / -1; width: auto; font-weight: 600; }
    td::before { content: attr(data-column); display: block; color: var(--muted); font-size: 11.5px; line-height: 1.25; overflow-wrap: anywhere; }
    td:empty { display: none; }
  }
}`,
);

export const STYLE = markup`
:root {
  color-scheme: light dark;
  --page: #fff; --card: #f7f8fa; --text: #1a1f27; --muted: #59626f; --line: #dfe3e8; --faint: #ccd2da;
  --baseline: #737d8c; --ensemble: #2460d6; --control: #b9690a; --good: #15784a; --bad: #c4372f;
}
@media screen and (prefers-color-scheme: dark) {
  :root {
    --page: #12151a; --card: #1a1f26; --text: #e5e8ed; --muted: #9ea7b4; --line: #2d343e; --faint: #414a57;
    --baseline: #858c97; --ensemble: #6ba3ff; --control: #eaa94a; --good: #52c78e; --bad: #f47d73;
  }
}
* { box-sizing: border-box; print-color-adjust: exact; }
body {
  max-width: 1000px; margin: 0 auto; padding: 32px 24px 64px; background: var(--page); color: var(--text);
  font: 15px/1.5 system-ui, -apple-system, "Segoe UI", Roboto, sans-serif; overflow-wrap: anywhere;
}
h1 { margin: 0 0 20px; font-size: 28px; line-height: 1.2; letter-spacing: -0.01em; }
h2 { margin: 0; font-size: 21px; }
h3 { margin: 24px 0 0; font-size: 16px; }
h4 { margin: 16px 0 6px; font-size: 14px; }
p { margin: 6px 0; }
small { color: var(--muted); font-size: 13px; font-weight: 400; }
section { margin-top: 48px; }
figure { margin: 0; }
.lead { color: var(--muted); }
.note { color: var(--muted); font-size: 13px; }
.helps, .right { --outcome: var(--good); }
.harms, .wrong { --outcome: var(--bad); }
:is(span, b):is(.helps, .harms), .choice b { color: var(--outcome); }

.card {
  margin: 14px 0; padding: 16px 20px 10px; border-left: 4px solid var(--outcome, var(--baseline));
  border-radius: 6px; background: var(--card);
}
.card h2 { font-size: 15px; }
.card h2 small, .card h3 small, h4 small { margin-left: 6px; }
.card h3 { margin-top: 10px; font-size: 15px; }
.verdict { font-size: 18px; line-height: 1.45; }
.gain { display: grid; grid-template-columns: 1fr 440px 130px; column-gap: 12px; align-items: center; font-size: 14px; }
.gain > span { padding-left: 12px; line-height: 1.2; }
.gain output { text-align: right; white-space: nowrap; font-variant-numeric: tabular-nums; }
.judged, .judged > span small { font-weight: 700; }
aside { margin-top: 16px; padding: 10px 16px; border: 1px solid var(--control); border-radius: 6px; font-size: 13px; }
aside ul, .more ul { margin: 2px 0; padding-left: 18px; }
nav { display: flex; flex-wrap: wrap; gap: 4px 22px; margin-top: 24px; padding: 10px 0; border-block: 1px solid var(--line); }
nav a { color: var(--ensemble); font-size: 14px; text-decoration: none; }
nav a:hover { text-decoration: underline; }

.plot { display: block; max-width: 100%; height: auto; overflow: visible; font: inherit; font-size: 11.5px; font-weight: 400; }
.plot text { white-space: pre; }
.legend { display: flex; flex-wrap: wrap; gap: 0 18px; margin: 8px 0 4px; padding: 0; font-size: 13px; list-style: none; }
i { display: inline-block; width: 10px; height: 10px; margin-right: 6px; border-radius: 50%; }
.bar { display: flex; gap: 1px; min-width: 160px; height: 8px; margin: 3px 0; }
.columns, .tiles { display: grid; gap: 8px 40px; }
.columns { grid-template-columns: 1fr 1fr; }
.columns > * { min-width: 0; }
.tiles { grid-template-columns: repeat(auto-fit, minmax(min(280px, 100%), 1fr)); }
.tiles figure { display: grid; grid-row: span 3; grid-template-rows: subgrid; gap: 0; }
.tiles .plot, .columns .plot { width: 100%; max-width: 456px; }

.scroll { margin: 12px 0; overflow-x: auto; container-type: inline-size; }
table { width: 100%; border-collapse: collapse; font-size: 14px; font-variant-numeric: tabular-nums; }
th, td { padding: 5px 0 5px 16px; border-bottom: 1px solid var(--line); text-align: right; overflow-wrap: normal; }
th { color: var(--muted); font-size: 12.5px; font-weight: 600; vertical-align: bottom; }
tr > :first-child { min-width: 130px; padding-left: 0; }
tr > :first-child, .words-2 tr > :nth-child(2), .words-3 tr > :nth-child(-n + 3) { text-align: left; overflow-wrap: anywhere; }
.words-2 tr > :nth-child(2), .words-3 tr > :is(:nth-child(2), :nth-child(3)) { min-width: 6.2em; }
.words-2 tr > :first-child { width: 34%; }
.interval { white-space: nowrap; }
@container (width < 800px) {
  table { font-size: 13px; }
  th { font-size: 11.5px; }
  th, td { padding-left: 10px; }
  tr > :first-child { min-width: 80px; }
}
@container (width < 400px) {
  th, td { padding-left: 6px; }
}
${NARROW_TABLES}

summary { padding: 8px 0; color: var(--ensemble); cursor: pointer; font-size: 14px; }
.panel { margin-top: 8px; border-top: 1px solid var(--line); }
.panel > summary { color: inherit; font-size: 15px; font-weight: 600; }
.thumb {
  display: inline-block; flex: none; width: 64px; height: 64px; border-radius: 3px; outline: 1px solid var(--line);
  background: var(--card) center / contain no-repeat;
}
.named { display: inline-flex; gap: 6px; align-items: center; width: 50%; min-width: 100px; padding: 2px 4px 2px 1px; line-height: 1.2; vertical-align: middle; }
.named .thumb { width: 36px; height: 36px; }
.long .named { width: 100%; }
.long .named .thumb { width: 30px; height: 30px; }
.examples { margin: 0; padding: 0; list-style: none; }
.examples li { display: grid; grid-template-columns: 72px 1fr 1fr; gap: 12px; padding: 12px 0 6px; border-top: 1px solid var(--line); }
.choice > div { display: flex; flex-wrap: wrap; gap: 5px; }
.choice p { margin: 4px 0 0; font-size: 13px; line-height: 1.3; }
.choice small { font-size: 12px; }
.choice:is(.right, .wrong) .thumb { outline: 2px solid var(--outcome); }
.choice .thumb:not(:only-child) { width: 30px; height: 30px; outline-width: 1px; }
.photos { display: flex; flex-wrap: wrap; gap: 6px; align-items: start; }
.photos .thumb { display: block; width: 96px; height: 96px; }
.photos figure { width: 96px; }
.cases figure:only-child { width: auto; }
.photos figcaption, .photos + .more :is(summary, ul) { padding-block: 3px; font-size: 11px; line-height: 1.25; }
.cases, .sets { margin: 12px 0; padding: 0; list-style: none; }
.cases > li { display: grid; grid-template-columns: 4fr 3fr 3fr; gap: 8px 24px; padding: 10px 0; border-top: 1px solid var(--line); }
.cases p, .sets p { margin: 0 0 4px; font-size: 13px; line-height: 1.3; }
.cases > li > div { display: grid; grid-row: span 2; grid-template-rows: subgrid; gap: 0; align-items: start; }
.cases > li > div + div .thumb { width: 80px; height: 80px; }
.sets { display: flex; flex-wrap: wrap; gap: 16px 28px; }
.sets p, .sets .more { width: 0; min-width: 100%; }
.sets p { margin-top: 8px; }
.strips { display: grid; grid-template-columns: minmax(0, 2fr) minmax(0, 3fr); column-gap: 6px; align-items: center; }
.strips > span { padding: 2px 0; font-size: 12px; line-height: 1.15; text-align: right; }

pre { margin: 12px 0; padding: 12px 16px; border-radius: 6px; background: var(--card); white-space: pre-wrap; }
#command span { display: inline-block; }
pre, code { font: 12.5px/1.5 ui-monospace, Menlo, Consolas, monospace; }
dl { display: grid; grid-template-columns: minmax(0, 1fr) minmax(0, 2fr); gap: 2px 16px; margin: 0; font-size: 14px; }
dt { color: var(--muted); }
dd { margin: 0; }

@media screen and (max-width: 860px) {
  .gain { grid-template-columns: 1fr auto; }
  .gain > span, .gain output { padding: 6px 0 0; }
  .gain .plot { grid-area: 2 / 1 / 3 / 3; width: 100%; }
  .columns { grid-template-columns: 1fr; }
}
@media screen and (max-width: 700px) {
  .cases > li { grid-template-columns: 1fr 1fr; }
  .cases > li > :first-child { grid-column: span 2; }
  .cases > li > div + div .thumb { width: 48px; height: 48px; }
}
@media (max-width: 520px) {
  body { padding: 20px 14px 40px; }
  h1 { font-size: 22px; }
  .card { padding: 12px 12px 8px; }
  .card h2 small { display: block; margin: 0; }
  .verdict { font-size: 16px; }
  .named { width: 100%; }
  .gain .plot { font-size: 15px; }
}
@page { margin: 14mm; }
@media print {
  body { padding: 0; font-size: 14px; }
  .gain { grid-template-columns: 1fr 300px 110px; }
  .gain .plot { font-size: 15px; }
  .columns { column-gap: 24px; }
  .columns:has(.long) { display: block; }
  .cases > li { grid-template-columns: 300px 1fr 1fr; }
  .cases > li > div + div .thumb { width: 52px; height: 52px; }
  nav, details:not([open], .panel, .more) { display: none; }
  :is(.panel, .more)::details-content { content-visibility: visible; }
  summary { list-style: none; }
  section { margin-top: 28px; }
  figure, tr, .gain, .verdict, .lead, .examples li, .cases > li:not(:has(.more)) { break-inside: avoid; }
  h2, h3, h4, summary, .lead, .sets p { break-after: avoid; }
}
`;
