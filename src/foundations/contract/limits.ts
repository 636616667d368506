const MIB = 1024 * 1024;

export const LIMITS = {
  inputBytes: 16 * MIB,
  inputDepth: 64,
  outputBytes: 64 * MIB,
  /** How deep a tool may nest what it writes, and so how deep a client must read. */
  outputDepth: 256,
  warnings: 100,
  pageSize: 100,
  operationIdLength: 255,
} as const;
