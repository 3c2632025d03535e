// node:stream/consumers
import { arrayBuffer, blob, buffer, bytes, json, text } from 'gyre:internal/stream/consumers';

export default { arrayBuffer, blob, buffer, bytes, text, json };
