// node:stream/web
import { defineLazy, lazy } from 'gyre:internal/lazy';
import * as standard from 'gyre:web/streams/standard';

const text = lazy(() => import('gyre:web/streams/text'));
const compression = lazy(() => import('gyre:web/streams/compression'));

const web = { ...standard };
defineLazy(web, 'TextEncoderStream', () => text().TextEncoderStream);
defineLazy(web, 'TextDecoderStream', () => text().TextDecoderStream);
defineLazy(web, 'CompressionStream', () => compression().CompressionStream);
defineLazy(web, 'DecompressionStream', () => compression().DecompressionStream);

export default web;
