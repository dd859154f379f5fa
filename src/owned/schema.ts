import * as z from "zod/mini";

/** The keys of `Holdings`, for the schema of a record that holds them. */
export function holdingsShape() {
  const path = z.array(z.string()).check(z.minLength(1));
  const part = { file: z.string(), inserted: z.string().check(z.minLength(1)) };
  return {
    files: z.array(z.object({ path: z.string(), sha256: z.string() })),
    parts: z.array(
      z.union([
        z.object({ ...part, key: path, value: z.unknown(), yields: z.optional(z.boolean()) }),
        z.object({ ...part, list: path, value: z.unknown() }),
        z.object({ ...part, block: z.string().check(z.regex(/^[\w-]+$/)), value: z.string() }),
      ]),
    ),
    created: z.array(z.string()),
  };
}
