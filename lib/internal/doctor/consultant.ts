// The whole program of the runtime that src/native/doctor/consult.cpp starts.
import { originalStack } from 'gyre:internal/doctor/original';
import type { Run } from 'gyre:internal/doctor/records';
import { lazy } from 'gyre:internal/lazy';
import { launch } from 'gyre:internal/options';
import * as native from 'gyre:native/doctor';
import { exit } from 'gyre:native/process';
import fs from 'gyre:node/fs';

const reports = lazy(() => import('gyre:internal/doctor/report'));
const pages = lazy(() => import('gyre:internal/doctor/report-page'));
const texts = lazy(() => import('gyre:internal/doctor/report-text'));

function save(path: string, content: () => string): void {
  if (path === '') return;
  try {
    fs.writeFileSync(path, content());
  } catch (error) {
    native.printReport(`gyre: cannot save the report: ${native.printable(`${error}`)}\n`);
  }
}

/** JSON leaves these as they are, and a terminal may act on them. */
const UNPRINTABLE = /[<\u007f-\u009f\u2028-\u202e\u2066-\u2069]/g;

function report(run: Run, jsonPath: string, pagePath: string): void {
  const { report, sections } = reports().reportOf(run);
  const whole = { ...report, ...Object.fromEntries(sections.map(({ key, data }) => [key, data])) };
  const escaped = (text: string): string =>
    `\\u${text.charCodeAt(0).toString(16).padStart(4, '0')}`;
  save(jsonPath, () => `${JSON.stringify(whole, null, 2).replace(UNPRINTABLE, escaped)}\n`);
  save(pagePath, () => pages().pageOf(report, sections));
  native.printReport(texts().textOf(report, sections, run.color));
}

export function answer(): void {
  const [topic, json, jsonPath, pagePath] = launch().arguments;
  try {
    if (topic === 'map') native.answer(originalStack(JSON.parse(json)));
    else report(JSON.parse(json), jsonPath, pagePath);
  } catch (error) {
    native.printReport(`gyre: cannot make the report: ${native.printable(`${error}`)}\n`);
  }
  exit(0);
}
