// What we use of the extension API that several agents share. They publish its types only inside the whole agent.

export type Input = Record<string, unknown>;

export interface TextPart {
  type: string;
  text?: string;
}

export interface Message {
  role?: string;
  content?: string | TextPart[];
}

export interface ExtensionContext {
  cwd: string;
  hasUI: boolean;
  ui: {
    confirm(title: string, message: string): Promise<boolean>;
    notify(message: string, level: "warning"): void;
  };
  sessionManager: {
    getSessionId(): string;
    getSessionFile(): string | undefined;
    getEntries(): { type: string; agent?: string; message?: Message }[];
  };
  abort(): void;
}

export interface ToolEvent {
  toolName: string;
  toolCallId: string;
  input: Input;
}

export interface SharedEvents {
  tool_result: ToolEvent & { content: TextPart[]; isError: boolean };
  session_before_compact: { reason?: string; customInstructions?: string };
  session_compact: { reason?: string };
  session_shutdown: { reason?: string };
}

export interface ExtensionApi<Events> {
  on<Name extends keyof Events>(name: Name, handle: (event: Events[Name], ctx: ExtensionContext) => unknown): void;
}

export function textOf(content: Message["content"] = []): string {
  return typeof content === "string" ? content : content.flatMap(({ text }) => text ?? []).join("\n");
}
