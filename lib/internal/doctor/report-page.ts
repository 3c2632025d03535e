// The doctor's report as one page, which has no script and loads nothing.
import { holderText } from 'gyre:internal/doctor/holders';
import { fileText, frameText, ownFrame } from 'gyre:internal/doctor/names';
import type { Finding, Report, Section, Thread } from 'gyre:internal/doctor/records';
import * as words from 'gyre:internal/doctor/report';
import { durationText, printable } from 'gyre:native/doctor';

const MOST_CHARTS = 9;
const CHART = { width: 920, height: 130, left: 62, top: 10, bottom: 22, right: 4 };

const STYLE = `
:root { color-scheme: light dark; --page: #f7f7f5; --card: #fff; --ink: #1d2126; --faint: #626a73;
  --rule: #e0e2e4; --bad: #c2372b; --good: #1d7a46; --bar: #3e6fb8; --mark: #fdeceb; }
@media (prefers-color-scheme: dark) { :root { --page: #15181b; --card: #1e2226; --ink: #e6e8ea;
  --faint: #9aa3ad; --rule: #33393f; --bad: #f2766b; --good: #5cc98a; --bar: #6f9fe6; --mark: #43272a; } }
* { box-sizing: border-box; }
body { margin: 0 auto; max-width: 1000px; padding: 24px 20px; background: var(--page);
  color: var(--ink); font: 15px/1.45 system-ui, sans-serif; overflow-wrap: anywhere; }
header, section, article { background: var(--card); border: 1px solid var(--rule); border-radius: 8px;
  padding: 14px 18px; margin-bottom: 14px; overflow-x: auto; }
header { border-left: 6px solid var(--good); }
header.ill { border-left-color: var(--bad); }
h1 { font-size: 21px; line-height: 1.3; margin: 0 0 6px; }
h2, h3 { font-size: 15px; margin: 0 0 8px; }
h3 { color: var(--bad); }
p, ul { margin: 0; }
header p, th, dt, small { color: var(--faint); font-weight: normal; }
.pair { display: flex; flex-wrap: wrap; gap: 0 14px; }
.pair > :first-child { flex: 2 1 300px; }
.pair > :last-child { flex: 3 1 480px; }
table { border-collapse: collapse; width: 100%; font-size: 14px; font-variant-numeric: tabular-nums; }
th, td { text-align: right; padding: 3px 0 3px 12px; white-space: nowrap; }
th:first-child, td:first-child { text-align: left; padding-left: 0; }
tr + tr { border-top: 1px solid var(--rule); }
td.share { width: 45%; }
td.share div { height: 9px; min-width: 1px; border-radius: 2px; background: var(--bar); }
svg { display: block; width: 100%; font-size: 12px; fill: var(--faint); }
svg line { stroke: var(--rule); }
svg .calm { fill: var(--bar); }
svg .stalled { fill: var(--bad); }
dl { display: grid; grid-template-columns: 76px 1fr; margin: 0; }
dt { grid-column: 1; }
dd { grid-column: 2; margin: 0; }
pre { margin: 8px 0; padding: 6px 0; background: var(--page); border-radius: 6px; overflow-x: auto;
  font: 13px/1.5 ui-monospace, monospace; }
pre > * { display: block; padding-right: 12px; color: inherit; }
pre mark { background: var(--mark); }
pre small { display: inline-block; width: 76px; padding-right: 14px; text-align: right; user-select: none; }
.remedy { color: var(--good); }`;

/** Text that is markup already. Any other is escaped. */
class Markup {
  readonly text: string;

  constructor(text: string) {
    this.text = text;
  }
}

type Piece = string | number | Markup | Piece[];

function render(piece: Piece): string {
  if (piece instanceof Markup) return piece.text;
  if (Array.isArray(piece)) return piece.map(render).join('');
  return `${piece}`.replace(/[&<>"']/g, (each) => `&#${each.charCodeAt(0)};`);
}

function html(parts: TemplateStringsArray, ...pieces: Piece[]): Markup {
  return new Markup(String.raw({ raw: parts }, ...pieces.map(render)));
}

function table([header, ...body]: string[][]): Markup {
  const rows = body.map((row) => html`<tr>${row.map((cell) => html`<td>${cell}</td>`)}</tr>`);
  return html`<table><tr>${header.map((cell) => html`<th>${cell}</th>`)}</tr>${rows}</table>`;
}

function list(title: string, items: string[]): Piece {
  if (items.length === 0) return '';
  return html`<section><h2>${title}</h2><ul>${items.map((item) => html`<li>${item}</li>`)}</ul></section>`;
}

/** The least of 1, 2 and 5 times a power of ten that is no less. */
function roundUp(value: number): number {
  const power = 10 ** Math.floor(Math.log10(value));
  return power * ([1, 2, 5].find((factor) => factor * power >= value) ?? 10);
}

function lagChart({ name, lag, lagHistory, elapsedMs }: Thread, thresholdMs: number): Markup {
  const { width, height, left, top, bottom, right } = CHART;
  const { stepMs, worstMs } = lagHistory;
  const ceiling = roundUp(Math.max(lag.max, 10));
  const x = (ms: number): string =>
    (left + Math.min(1, ms / elapsedMs) * (width - left - right)).toFixed(1);
  const y = (ms: number): string => (top + (1 - ms / ceiling) * (height - top - bottom)).toFixed(1);
  const area = (stalled: boolean): string =>
    worstMs
      .map((ms, at) => {
        if (ms === 0 || ms >= thresholdMs !== stalled) return '';
        return `M${x(at * stepMs)} ${y(0)}V${y(ms)}H${x((at + 1) * stepMs)}V${y(0)}z`;
      })
      .join('');
  const levels = [0, ceiling / 2, ceiling].map(
    (ms) => html`<line x1="${left}" x2="${width}" y1="${y(ms)}" y2="${y(ms)}"/>
<text x="${left - 6}" y="${y(ms)}" dy="4" text-anchor="end">${durationText(ms)}</text>`,
  );
  const gap = roundUp(Math.max(elapsedMs, 1) / 8);
  const times = Array.from(
    { length: Math.ceil((0.97 * elapsedMs) / gap) },
    (_, at) => at * gap,
  ).map(
    (ms) =>
      html`<text x="${x(ms)}" y="${height - 4}" text-anchor="middle">${durationText(ms)}</text>`,
  );
  return html`<svg viewBox="0 0 ${width} ${height}" role="img" aria-label="Lag of ${name} over time">
${levels}${times}<path class="calm" d="${area(false)}"/><path class="stalled" d="${area(true)}"/></svg>`;
}

function phaseTable(thread: Thread): Markup {
  const rows = words.phaseShares(thread).map(
    ([name, ms, share]) => html`<tr><td>${name}</td><td>${durationText(ms)}</td>
<td class="share"><div style="width: ${(share * 100).toFixed(1)}%"></div></td></tr>`,
  );
  return html`<table>${rows}</table>`;
}

function findingCard(finding: Finding, index: number): Markup {
  const { firstLine = 0, lines = [] } = finding.source ?? {};
  const culprit = ownFrame(finding.stack)?.line;
  const source = lines.map((text, at) => {
    const line = html`<small>${firstLine + at}</small>${words.sourceLine(text)}`;
    return firstLine + at === culprit ? html`<mark>${line}</mark>` : html`<span>${line}</span>`;
  });
  const details = words
    .detailsOf(finding)
    .map(([label, texts]) => html`<dt>${label}</dt>${texts.map((text) => html`<dd>${text}</dd>`)}`);
  return html`<article><h3>${index + 1}. ${words.headlineOf(finding)}</h3><dl>${details}</dl>
${source.length > 0 ? html`<pre>${source}</pre>` : ''}
<dl><dt>try</dt><dd class="remedy">${finding.remedy}</dd></dl></article>`;
}

export function pageOf(report: Report, sections: Section[]): string {
  const { findings, threads, holders, pendingAwaits, thresholdMs } = report;
  const program = fileText(report.program);
  const charts = threads
    .slice(0, MOST_CHARTS)
    .map((thread) => [
      threads.length > 1 ? html`<small>${thread.name}</small>` : '',
      lagChart(thread, thresholdMs),
    ]);
  const lanes = words.laneTable(report);
  const extras = sections.map(
    ({ title, rows }) =>
      html`<section><h2>${printable(title)}</h2>${table(rows.map((row) => row.map(printable)))}</section>`,
  );
  return html`<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="generator" content="gyre doctor, report version ${report.version}">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>gyre doctor: ${program}</title><style>${new Markup(STYLE)}</style></head><body>
<header class="${findings.length + pendingAwaits.length > 0 ? 'ill' : 'well'}"><h1>${report.verdict}</h1>
<p>${program} ${words.summaryOf(report)}.</p></header>
<section><h2>Lag over time <small>how long an event would have waited for the loop</small></h2>
${charts}${table(words.lagTable(threads))}</section>
<div class="pair"><section><h2>Phases</h2>${phaseTable(threads[0])}</section>
<section><h2>Lanes</h2>${lanes.length > 1 ? table(lanes) : html`<small>No job went to the pool.</small>`}</section></div>
${extras}${findings.map(findingCard)}
${list('Awaits that were still pending', pendingAwaits.map(frameText))}
${list('What held the loop open', holders?.map(holderText) ?? [words.STUCK])}
</body></html>
`.text;
}
