// Results as a Markdown table and as a chart.

export interface Row {
  name: string;
  unit: string;
  /** Medians, by runtime. One that failed is missing. */
  figures: Map<string, number>;
}

function speed({ figures }: Row, runtime: string): number {
  return (figures.get('node') ?? Number.NaN) / (figures.get(runtime) ?? Number.NaN);
}

const tableLine = (cells: string[]): string => `| ${cells.join(' | ')} |`;

export function tableHead(runtimes: string[]): string {
  return `${tableLine(['Benchmark', 'Unit', ...runtimes])}\n|---|---|${'--:|'.repeat(runtimes.length)}`;
}

export function tableRow(row: Row, runtimes: string[]): string {
  const cells = runtimes.map((runtime) => {
    const figure = row.figures.get(runtime);
    if (figure === undefined) return 'failed';
    const text = figure.toLocaleString('en', { maximumSignificantDigits: 3 });
    const ratio = speed(row, runtime);
    if (runtime === 'node' || Number.isNaN(ratio)) return text;
    return `${text} (${ratio.toFixed(ratio < 10 ? 2 : 0)}×)`;
  });
  return tableLine([row.name, row.unit, ...cells]);
}

const COLOURS = ['#0b6bcb', '#e69f00', '#8c8c8c', '#009e73', '#cc79a7'];
const CHART = { left: 250, top: 50, bar: 9, gap: 10, perUnit: 100, longest: 5 };

/** One group of bars for each row: speed relative to Node, which is the line at 1. */
export function chart(rows: Row[], runtimes: string[]): string {
  const { left, top, bar, gap, perUnit, longest } = CHART;
  const peers = runtimes.filter((runtime) => runtime !== 'node');
  const group = peers.length * bar + gap;
  const [width, height] = [left + longest * perUnit + 50, top + rows.length * group];
  const text = (x: number, y: number, words: string, style = ''): string =>
    `<text x="${x}" y="${y}"${style}>${words}</text>`;
  const parts = [`<rect width="${width}" height="${height}" fill="#fff"/>`];
  parts.push(text(10, 18, 'Relative to Node. Longer is better.'));
  peers.forEach((runtime, i) => {
    parts.push(text(left + 80 * i, 18, `■ ${runtime}`, ` fill="${COLOURS[i]}"`));
  });
  for (let times = 0; times <= longest; times++) {
    const x = left + times * perUnit;
    const stroke = times === 1 ? '#333' : '#ddd';
    parts.push(`<path d="M${x} ${top - 6}V${height}" stroke="${stroke}"/>`);
    parts.push(text(x, top - 10, times === 1 ? 'Node' : `${times}×`, ' text-anchor="middle"'));
  }
  rows.forEach((row, at) => {
    const y = top + at * group;
    parts.push(text(left - 8, y + group / 2, `${row.name}, ${row.unit}`, ' text-anchor="end"'));
    peers.forEach((runtime, i) => {
      const ratio = speed(row, runtime);
      const length = Math.round(Math.min(ratio || 0, longest) * perUnit);
      const label = ratio ? ratio.toFixed(ratio < 10 ? 1 : 0) : 'failed';
      parts.push(
        `<path d="M${left} ${y + i * bar}h${length}v${bar - 1}h-${length}z" fill="${COLOURS[i]}"/>`,
        text(left + length + 3, y + (i + 1) * bar - 1, label, ' font-size="9"'),
      );
    });
  });
  const frame = `viewBox="0 0 ${width} ${height}" font-family="sans-serif" font-size="12"`;
  const title = '<title>Each benchmark, relative to Node</title>';
  return `<svg xmlns="http://www.w3.org/2000/svg" ${frame}>\n${title}\n${parts.join('\n')}\n</svg>\n`;
}
