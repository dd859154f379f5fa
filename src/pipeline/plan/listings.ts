// For reading what agents print about themselves.
import * as z from "zod/mini";
import type { Listed, Listing } from "../../model/agent/probe.ts";

/** Agents print strict JSON, so anything else is output that was not understood. */
export function readJsonAs<T>(schema: z.ZodMiniType<T>, text: string): T | undefined {
  try {
    return schema.safeParse(JSON.parse(text)).data;
  } catch (error) {
    if (error instanceof SyntaxError) return undefined;
    throw error;
  }
}

export function findJsonLine<T>(schema: z.ZodMiniType<T>, text: string): T | undefined {
  return text
    .split("\n")
    .map((line) => readJsonAs(schema, line))
    .find((value) => value !== undefined);
}

/** pi and omp answer the same question under two names. A skill is the command `skill:<name>`. */
export function rpcListing(request: string, args: string[]): Listing {
  return {
    args: [...args, "--mode", "rpc", "--no-session"],
    input: `${JSON.stringify({ type: request })}\n`,
    covers: ["skill", "command"],
    read(output) {
      const command = z.object({ name: z.string(), sourceInfo: z.optional(z.object({ path: z.string() })) });
      const response = z.object({
        command: z.literal(request),
        success: z.literal(true),
        data: z.object({ commands: z.array(command) }),
      });
      return findJsonLine(response, output)?.data.commands.map(
        ({ name, sourceInfo }): Listed => ({
          kind: name.startsWith("skill:") ? "skill" : "command",
          name: name.replace(/^skill:/, ""),
          path: sourceInfo?.path,
        }),
      );
    },
  };
}
