import { expect, test } from "vitest";
import { portableNodeLine, throughBatch } from "../../src/base/windows.ts";

const shim = (program, call) => `@ECHO off\r\nSET dp0=%~dp0\r\nSET "_prog=${program}"\r\nendLocal & ${call} %*\r\n`;
const ARGS = ["-c", 'rules="a & b"\n%PATH%'];

test.for([
  [
    shim("node", '"%_prog%"  "%dp0%\\node_modules\\acme\\cli.js"'),
    "NODE",
    ["C:\\npm\\node_modules\\acme\\cli.js", ...ARGS],
  ],
  [shim("", '"%dp0%\\..\\acme\\acme.exe"  '), "C:\\acme\\acme.exe", ARGS],
])("a shim's target is started without cmd (%#)", ([text, file, args]) => {
  expect(throughBatch("C:\\npm\\acme.cmd", text, ARGS, "NODE")).toEqual({ file, args });
});

test("any other batch file gets its arguments escaped, and none with a line break", () => {
  const text = shim("bun", '"%_prog%"  "%dp0%\\cli.js"');

  expect(throughBatch("C:\\my tools\\a.cmd", text, ['a"&b', "%X%", "c\\"], "NODE").args.at(-1)).toBe(
    String.raw`"C:\my^ tools\a.cmd ^^^"a\^^^"^^^&b^^^" ^^^"^^^%X^^^%^^^" ^^^"c\\^^^""`,
  );
  expect(() => throughBatch("a.cmd", text, ARGS, "NODE")).toThrow("line break");
});

test("a hook's line suits every shell, or is refused", () => {
  expect(portableNodeLine(["C:\\Users\\A B\\hook.cjs", "Stop"])).toBe('node "C:/Users/A B/hook.cjs" "Stop"');
  expect(() => portableNodeLine(["C:\\100%\\hook.cjs"])).toThrow("cannot be started");
});
