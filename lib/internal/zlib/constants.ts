// zlib.constants and zlib.codes. The numbers are part of each library's stable interface.

/** Names that count up, or down, from a number. A dash skips one. */
function run(prefix: string, first: number, names: string, step = 1): Record<string, number> {
  const entries = names.split(/\s+/).map((name, i) => [prefix + name, first + i * step] as const);
  return Object.fromEntries(entries.filter(([name]) => !name.endsWith('-')));
}

function prefixed(prefix: string, values: Record<string, number>): Record<string, number> {
  return Object.fromEntries(Object.entries(values).map(([name, value]) => [prefix + name, value]));
}

const statuses = {
  ...run('Z_', 0, 'OK STREAM_END NEED_DICT'),
  ...run('Z_', -1, 'ERRNO STREAM_ERROR DATA_ERROR MEM_ERROR BUF_ERROR VERSION_ERROR', -1),
};

const zlib = {
  ...run('Z_', 0, 'NO_FLUSH PARTIAL_FLUSH SYNC_FLUSH FULL_FLUSH FINISH BLOCK'),
  ...statuses,
  ...run('Z_', -1, 'DEFAULT_COMPRESSION NO_COMPRESSION BEST_SPEED'),
  ...run('Z_', 0, 'DEFAULT_STRATEGY FILTERED HUFFMAN_ONLY RLE FIXED'),
  ...prefixed('Z_', { BEST_COMPRESSION: 9 }),
  ...prefixed('Z_', { MIN_WINDOWBITS: 8, MAX_WINDOWBITS: 15, DEFAULT_WINDOWBITS: 15 }),
  ...prefixed('Z_', { MIN_CHUNK: 64, MAX_CHUNK: Infinity, DEFAULT_CHUNK: 16384 }),
  ...prefixed('Z_', { MIN_MEMLEVEL: 1, MAX_MEMLEVEL: 9, DEFAULT_MEMLEVEL: 8 }),
  ...prefixed('Z_', { MIN_LEVEL: -1, MAX_LEVEL: 9, DEFAULT_LEVEL: -1 }),
  // The zlib release whose interface zlib-ng offers.
  ZLIB_VERNUM: 0x1310,
};

/** Numbered as Format is in src/native/zlib/codec.hpp. */
export const FORMATS = {
  DEFLATE: 1,
  INFLATE: 2,
  GZIP: 3,
  GUNZIP: 4,
  DEFLATERAW: 5,
  INFLATERAW: 6,
  UNZIP: 7,
  BROTLI_DECODE: 8,
  BROTLI_ENCODE: 9,
  ZSTD_COMPRESS: 10,
  ZSTD_DECOMPRESS: 11,
};

const brotli = {
  ...run('OPERATION_', 0, 'PROCESS FLUSH FINISH EMIT_METADATA'),
  ...run('MODE_', 0, 'GENERIC TEXT FONT'),
  ...run('PARAM_', 0, 'MODE QUALITY LGWIN LGBLOCK DISABLE_LITERAL_CONTEXT_MODELING SIZE_HINT'),
  ...run('PARAM_', 6, 'LARGE_WINDOW NPOSTFIX NDIRECT'),
  ...{ DEFAULT_MODE: 0, MIN_QUALITY: 0, MAX_QUALITY: 11, DEFAULT_QUALITY: 11 },
  ...{ MIN_WINDOW_BITS: 10, MAX_WINDOW_BITS: 24, LARGE_MAX_WINDOW_BITS: 30, DEFAULT_WINDOW: 22 },
  ...{ MIN_INPUT_BLOCK_BITS: 16, MAX_INPUT_BLOCK_BITS: 24 },
  ...run('DECODER_RESULT_', 0, 'ERROR SUCCESS NEEDS_MORE_INPUT NEEDS_MORE_OUTPUT'),
  ...run('DECODER_PARAM_', 0, 'DISABLE_RING_BUFFER_REALLOCATION LARGE_WINDOW'),
  ...run('DECODER_', 0, 'NO_ERROR SUCCESS NEEDS_MORE_INPUT NEEDS_MORE_OUTPUT'),
  ...run(
    'DECODER_ERROR_FORMAT_',
    -1,
    `EXUBERANT_NIBBLE RESERVED EXUBERANT_META_NIBBLE SIMPLE_HUFFMAN_ALPHABET SIMPLE_HUFFMAN_SAME
    CL_SPACE HUFFMAN_SPACE CONTEXT_MAP_REPEAT BLOCK_LENGTH_1 BLOCK_LENGTH_2 TRANSFORM DICTIONARY
    WINDOW_BITS PADDING_1 PADDING_2 DISTANCE`,
    -1,
  ),
  ...run(
    'DECODER_ERROR_',
    -19,
    `DICTIONARY_NOT_SET INVALID_ARGUMENTS ALLOC_CONTEXT_MODES ALLOC_TREE_GROUPS - - ALLOC_CONTEXT_MAP
    ALLOC_RING_BUFFER_1 ALLOC_RING_BUFFER_2 - - ALLOC_BLOCK_TYPE_TREES UNREACHABLE`,
    -1,
  ),
};

const zstdErrors = {
  ...run('', 0, 'no_error GENERIC'),
  ...run('', 10, 'prefix_unknown version_unsupported frameParameter_unsupported', 2),
  ...run('', 16, 'frameParameter_windowTooLarge - corruption_detected checksum_wrong', 2),
  ...run('', 24, 'literals_headerWrong - - dictionary_corrupted dictionary_wrong', 2),
  ...run('', 34, 'dictionaryCreation_failed'),
  ...run('parameter_', 40, 'unsupported combination_unsupported outOfBound'),
  ...run('', 44, 'tableLog_tooLarge maxSymbolValue_tooLarge maxSymbolValue_tooSmall', 2),
  ...run('', 50, 'stabilityCondition_notRespected'),
  ...run('', 60, 'stage_wrong init_missing memory_allocation workSpace_tooSmall', 2),
  ...run('', 70, 'dstSize_tooSmall srcSize_wrong dstBuffer_null', 2),
  ...run('noForwardProgress_', 80, 'destFull inputEmpty', 2),
};

const zstd = {
  ...run('e_', 0, 'continue flush end'),
  ...run('', 1, 'fast dfast greedy lazy lazy2 btlazy2 btopt btultra btultra2'),
  ...run('c_', 100, 'compressionLevel windowLog hashLog chainLog searchLog minMatch targetLength'),
  ...run('c_', 107, 'strategy'),
  ...run('c_', 160, 'enableLongDistanceMatching ldmHashLog ldmMinMatch ldmBucketSizeLog'),
  ...run('c_', 164, 'ldmHashRateLog'),
  ...run('c_', 200, 'contentSizeFlag checksumFlag dictIDFlag'),
  ...run('c_', 400, 'nbWorkers jobSize overlapLog'),
  ...{ d_windowLogMax: 100, CLEVEL_DEFAULT: 3 },
  ...prefixed('error_', zstdErrors),
};

export const constants: Readonly<Record<string, number>> = Object.freeze(
  Object.setPrototypeOf(
    { ...zlib, ...FORMATS, ...prefixed('BROTLI_', brotli), ...prefixed('ZSTD_', zstd) },
    null,
  ),
);

function namesOf(values: Record<string, number>): Record<number, string> {
  return Object.fromEntries(Object.entries(values).map(([name, value]) => [value, name]));
}

export const statusNames = namesOf(statuses);
export const zstdErrorNames = namesOf(prefixed('ZSTD_error_', zstdErrors));
export const codes = Object.freeze({ ...statuses, ...statusNames });
