// The doctor's report for a terminal.
import { holderText } from 'gyre:internal/doctor/holders';
import { fileText, frameText, ownFrame } from 'gyre:internal/doctor/names';
import type { Finding, Report, Section } from 'gyre:internal/doctor/records';
import * as words from 'gyre:internal/doctor/report';
import { durationText, printable } from 'gyre:native/doctor';

const MOST_FINDINGS = 10;
const MOST_THREADS = 17;
const LABEL_WIDTH = 12;
const STYLES = { bold: 1, dim: 2, alarm: '1;31', good: 32 };

type Paint = (style: keyof typeof STYLES, text: string) => string;

function table(rows: string[][], paint: Paint): string[] {
  const widths = rows[0].map((_, at) => Math.max(...rows.map((row) => row[at]?.length ?? 0)));
  const [header, ...body] = rows.map((row) =>
    row
      .map((cell, at) => (at === 0 ? cell.padEnd(widths[0]) : cell.padStart(widths[at])))
      .join('   '),
  );
  return body.length > 0 ? [paint('bold', header), ...body] : [];
}

function findingLines(finding: Finding, index: number, paint: Paint): string[] {
  const row = (label: string, text: string): string =>
    `${paint('dim', label.padStart(LABEL_WIDTH))}  ${text}`;
  const { firstLine = 0, lines = [] } = finding.source ?? {};
  const culprit = ownFrame(finding.stack)?.line;
  return [
    paint('alarm', `${index + 1}. ${words.headlineOf(finding)}`),
    ...words
      .detailsOf(finding)
      .flatMap(([label, texts]) => texts.map((text, at) => row(at === 0 ? label : '', text))),
    ...lines.map((text, at) =>
      firstLine + at === culprit
        ? row(`> ${culprit}`, paint('bold', words.sourceLine(text)))
        : row(`${firstLine + at}`, paint('dim', words.sourceLine(text))),
    ),
    row('try', paint('good', finding.remedy)),
  ];
}

export function textOf(report: Report, sections: Section[], color: boolean): string {
  const paint: Paint = (style, text) => (color ? `\x1b[${STYLES[style]}m${text}\x1b[0m` : text);
  const list = (title: string, items: string[]): string[] =>
    items.length > 0 ? [paint('bold', title), ...items.map((item) => `  ${item}`)] : [];
  const { findings, threads, holders, pendingAwaits } = report;
  const unlisted = findings.length - MOST_FINDINGS;
  const phases = words
    .phaseShares(threads[0])
    .map(([name, ms, share]) => [name, durationText(ms), `${Math.round(share * 100)}%`]);
  const blocks = [
    [
      `gyre doctor: ${fileText(report.program)} ${words.summaryOf(report)}`,
      paint('bold', report.verdict),
    ],
    ...findings
      .slice(0, MOST_FINDINGS)
      .map((finding, index) => findingLines(finding, index, paint)),
    unlisted > 0 ? [`… and ${unlisted} shorter, which --json and --html list.`] : [],
    list('Awaits that were still pending', pendingAwaits.map(frameText)),
    list('What held the loop open', holders?.map(holderText) ?? [words.STUCK]),
    ...sections.map(({ title, rows }) =>
      list(
        printable(title),
        table(
          rows.map((row) => row.map(printable)),
          paint,
        ),
      ),
    ),
    table(words.lagTable(threads.slice(0, MOST_THREADS)), paint),
    table([['Phase', 'time', 'share'], ...phases], paint),
    table(words.laneTable(report), paint),
  ];
  return blocks.flatMap((lines) => (lines.length > 0 ? `\n${lines.join('\n')}\n` : [])).join('');
}
