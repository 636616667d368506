/** JSON Schema asks for Unicode mode, but published patterns often hold escapes that only the older mode allows. */
export function parsePattern(pattern: string): RegExp | undefined {
  for (const flags of ["u", ""]) {
    try {
      return new RegExp(pattern, flags);
    } catch {}
  }
  return undefined;
}
