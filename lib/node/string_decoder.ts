// node:string_decoder
import { StringDecoder } from 'gyre:internal/buffer/string-decoder';

export default { StringDecoder };
