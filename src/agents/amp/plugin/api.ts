// What is used of Amp's plugin interface, after `amp plugins show-docs`.
export type Input = Record<string, unknown>;

export interface ToolCall {
  toolUseID: string;
  tool: string;
  input: Input;
}

export interface Message {
  role: string;
  content: { type: string; text?: string }[];
}

export interface Thread {
  id: string;
  cancel(): Promise<void>;
  messages(): Promise<Message[]>;
  appendUserMessage(message: { type: "user-message"; content: string }): Promise<void>;
  waitForResponse(options: { timeoutMs: number }): Promise<Message>;
}

export interface EventContext {
  thread: Thread;
  ui: {
    notify(message: string): Promise<void>;
    confirm(question: { title: string; message: string }): Promise<boolean>;
  };
}

interface Events {
  "session.start": unknown;
  "agent.start": { message: string };
  "agent.end": { status: string; messages: Message[] };
  "tool.call": ToolCall;
  "tool.result": ToolCall & { status: string; error?: string; output?: unknown };
}

export interface Amp {
  logger: { log(message: string): void };
  helpers: {
    shellCommandFromToolCall(call: ToolCall): { command: string; dir?: string } | null;
    filesModifiedByToolCall(call: ToolCall): unknown[] | null;
    filePathFromURI(uri: unknown): string;
    isPluginUINotAvailableError(error: unknown): boolean;
  };
  on<Name extends keyof Events>(name: Name, handler: (event: Events[Name], ctx: EventContext) => unknown): unknown;
  registerSkill(skill: { path: string }): Promise<unknown>;
  registerTool(tool: {
    name: string;
    description: string;
    inputSchema: object;
    execute(input: Input, ctx: EventContext): Promise<string>;
  }): unknown;
  createAgent(config: { extends: string; instructions: string; tools?: string[] | { exclude: string[] } }): {
    createThread(options: { parentThreadID: string }): Promise<Thread>;
  };
}

export function textOf(message: Message | undefined): string {
  return (message?.content ?? []).flatMap(({ type, text }) => (type === "text" ? [text] : [])).join("\n");
}
