// node:stream/promises
import { whenFinished } from 'gyre:internal/stream/finished';
import { promisedPipeline } from 'gyre:internal/stream/pipeline';

export default { finished: whenFinished, pipeline: promisedPipeline };
