export interface ErrorOptions {
  /** What the user can do about it. */
  hint?: string;
  /** Facts to print one per line, as `key: value`. */
  details?: Record<string, string>;
  exitCode?: number;
  cause?: unknown;
}

/** An expected failure: printed as one message with its remedy, never with a stack trace. */
export class AgentpackError extends Error {
  readonly code: Uppercase<string>;
  readonly hint: string | undefined;
  readonly details: Record<string, string>;
  readonly exitCode: number;

  constructor(code: Uppercase<string>, message: string, options: ErrorOptions = {}) {
    super(message, { cause: options.cause });
    this.code = code;
    this.hint = options.hint;
    this.details = options.details ?? {};
    this.exitCode = options.exitCode ?? 1;
  }
}

export function usageError(message: string, hint: string): AgentpackError {
  return new AgentpackError("USAGE", message, { hint, exitCode: 2 });
}

export function hasCode(error: unknown, ...codes: string[]): boolean {
  return error instanceof Error && "code" in error && codes.includes(String(error.code));
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Gives an expected failure instead of throwing it. A bug is still thrown. */
export function attempt<T>(work: () => T): T | AgentpackError {
  try {
    return work();
  } catch (error) {
    if (error instanceof AgentpackError) return error;
    throw error;
  }
}

/** `undefined` after an expected failure. */
export function ifSound<T>(read: () => T): T | undefined {
  const result = attempt(read);
  return result instanceof AgentpackError ? undefined : result;
}
