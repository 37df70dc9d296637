// Each of these is stated in docs/limits.md.
const MIB = 1024 * 1024;

export const RECORD_BYTES = 32 * MIB;
/** The YAML library needs far more memory for each byte than JSON.parse does. */
export const YAML_RECORD_BYTES = 8 * MIB;
/** The kernel holds the same number. */
export const NESTING_DEPTH = 1000;
export const WRAPPER_DEPTH = 16;
export const ARCHIVE_DEPTH = 8;
export const BYTES_WITHOUT_RECORD = 2048 * MIB;
export const ZSTD_WINDOW_BYTES = 128 * MIB;
/** Of a request through the proxy. An API server takes 3 MiB. */
export const PROXIED_BODY_BYTES = 8 * MIB;
/** Of a text with errors, or a config file. A stored report may be as long as a string can be. */
export const TEXT_BYTES = 64 * MIB;
export const REPORT_BYTES = 511 * MIB;
/** Skipped records beyond these are counted but not listed. */
export const LISTED_SKIPS = 100;
