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
