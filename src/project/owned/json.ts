import { insertJson, removeJson } from "../../base/edit/json.ts";
import { AgentpackError } from "../../base/errors.ts";
import { parseJson } from "../../base/json.ts";
import { isRecord } from "../../base/values.ts";
import type { Format } from "./format.ts";
import { findIn, pathOf } from "./values.ts";

export const jsonFormat: Format = {
  blank: "{}\n",

  parse(text, file) {
    const value = parseJson(text, file);
    if (isRecord(value)) return value;
    throw new AgentpackError("INVALID_JSON", `${file} does not hold a JSON object`, { hint: "Correct the file" });
  },

  find: (text, part) => findIn(parseJson(text, part.file), part),
  insert: (text, part) => insertJson(text, pathOf(part), part.value, "list" in part),
  remove: (text, part) => removeJson(text, pathOf(part), "list" in part ? part : undefined),
};
