import { expect, test } from "vitest";
import { parseJson } from "../../src/base/json.ts";

test("comments, trailing commas and UTF-16 give the same value as clean JSON", () => {
  const text = '\ufeff{\r\n  // note\r\n  "url": "https://a//b", /* more */\r\n  "__proto__": {"a": [1,],},\r\n}';
  const clean = '{"url":"https://a//b","__proto__":{"a":[1]}}';
  for (const content of [text, Buffer.from(text), Buffer.from(text, "utf16le")]) {
    expect(JSON.stringify(parseJson(content, "a.json"))).toBe(clean);
  }
});

test.each([
  ["line 3, column 3: comma expected", '{\r\n  "a": 1\r\n  "b": 2\r\n}'],
  ["line 1, column 2: unexpected text; keys and strings need double quotes", "{'a': 1}"],
  ["line 1, column 8: close brace expected", '{"a": 1'],
  ["it is empty", " \n"],
  ["it is nested too deeply", "[".repeat(1000) + "]".repeat(1000)],
  ["it is nested too deeply", "[".repeat(100_000)],
])("says %s", (reason, text) => {
  expect(() => parseJson(text, "a.json")).toThrow(`a.json is not valid JSON (${reason})`);
});
