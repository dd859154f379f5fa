const EXACT_VERSION = /^[v=]?(\d+\.\d+\.\d+(?:-[\w.-]+)?(?:\+[\w.-]+)?)$/;

/** The version that a spec names, unless it is a dist-tag or a range. */
export function exactVersion(spec: string): string | undefined {
  return EXACT_VERSION.exec(spec)?.[1];
}
