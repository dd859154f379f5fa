/** The milliseconds to wait after that many failures in a row. */
export const backoff = (failures: number) => Math.min(250 * 2 ** failures, 10_000);
