import { existsSync } from "node:fs";
import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { sha256 } from "../../base/hash.ts";
import { expandHome } from "../../base/paths.ts";
import { isRecord, mapValues } from "../../base/values.ts";
import { withoutLogin } from "../../features/settings/describe.ts";
import { readOrEmpty } from "../../features/settings/documents.ts";
import { resolvePath } from "../../features/settings/paths.ts";
import type { AgentSettings, OwnedKey, SettingsLocation } from "../../model/agent/settings.ts";
import { isPath, type PackageSource, parseSource, sourceText } from "./package-source.ts";

const RESOURCE_KEYS = ["extensions", "skills", "prompts", "themes"];

const packages: OwnedKey = {
  key: "packages",
  identify(value, site) {
    const source = parseSource(value, site);
    const label = withoutLogin(sourceText(value) ?? "an entry");
    return { id: source ? idOf(source) : sha256(JSON.stringify(value)), label };
  },
  fault: ({ value }, site) => (parseSource(value, site) ? undefined : "names no npm package, repository or path"),
  isUnpinned({ value }, site) {
    const source = parseSource(value, site);
    return source?.kind !== "local" && !source?.pin;
  },
  fetch({ value }, site) {
    const source = parseSource(value, site);
    const address = source?.kind === "local" ? source.name : sourceText(value);
    // pi leaves the settings of a project alone unless it is trusted.
    return address ? ["install", address, ...(site.scope === "project" ? ["--local", "--approve"] : [])] : undefined;
  },
};

export const piSettings: AgentSettings = {
  userFolder: (place) =>
    expandHome(place.env.PI_CODING_AGENT_DIR ?? "", place.userDir) || join(place.userDir, ".pi", "agent"),
  projectFolder: ".pi",
  wholeFiles: ["keybindings.json"],
  ownedKeys: [packages],
  commandKeys: ["extensions", "externalEditor", "npmCommand", "selfUpdateCommand", "shellCommandPrefix", "shellPath"],
  offlineEnv: { PI_OFFLINE: "1" },

  relocate(template, { folder }, move) {
    const movePackage = (entry: unknown) => {
      const source = sourceText(entry);
      if (!source || !isPath(source)) return entry;
      return isRecord(entry) ? { ...entry, source: move(source, folder) } : move(source, folder);
    };
    const moveResource = (entry: unknown) => {
      // After `!` comes a pattern, which may stand for a name in any folder.
      const [, sign, path] = (typeof entry === "string" && /^([+-]?|!(?=\.\.?\/))([^!+-].*)$/.exec(entry)) || [];
      return path && isPath(path) ? sign + move(path, folder) : entry;
    };
    return mapValues(template, (value, key) => {
      if (!Array.isArray(value)) return value;
      return key === packages.key
        ? value.map(movePackage)
        : RESOURCE_KEYS.includes(key)
          ? value.map(moveResource)
          : value;
    });
  },

  installed(entries, site, ask) {
    // pi lists a project's packages only once told to trust it, which a mere check must not do.
    const listed = site.scope === "user" ? foldersIn(ask(["list", "--no-approve"]), site) : undefined;
    return entries.flatMap(({ key, id, value }) => {
      const source = parseSource(value, site);
      const folder = source && (listed ? listed.get(id) : projectFolderOf(source, site));
      if (!folder || !existsSync(folder)) return [];
      const version = source.kind === "npm" && source.pin && readOrEmpty(join(folder, "package.json")).version;
      return [{ key, id, problem: version && version !== source.pin ? `${version} is installed` : undefined }];
    });
  },
};

function idOf({ kind, name }: PackageSource): string {
  return `${kind}:${name}`;
}

/** Each package has a line, and its folder the next if it is installed. */
function foldersIn(output: string, site: SettingsLocation): Map<string, string> {
  const pairs = stripVTControlCharacters(output).matchAll(/^ {2}(\S.*?)(?: \(filtered\))?\r?\n {4}(\S.*)$/gm);
  return new Map(
    [...pairs].flatMap(([, text, folder = ""]) => {
      const source = parseSource(text, site);
      return source ? [[idOf(source), folder] as const] : [];
    }),
  );
}

function projectFolderOf({ kind, name }: PackageSource, site: SettingsLocation): string {
  return resolvePath(join(site.folder, kind, kind === "npm" ? "node_modules" : ""), name, site);
}
