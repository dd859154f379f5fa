// Takes the credentials out of a manifest before it is saved, and puts a project's own back in at a restore.
import { parseManifest, refuseManifest } from "../../model/manifest.ts";
import { editManifest, type ManifestEdit } from "../../model/manifest-edit.ts";
import { HIDDEN, hideSecrets, hideSecretsInText, isSecret } from "../../model/secrets.ts";
import { withoutCredentials } from "../../model/source.ts";
import { formatKey, parseToml } from "../../model/toml.ts";
import { isSameValue, valueAt } from "../../owned/values.ts";

/** One value of the manifest that holds a credential. */
interface Redaction {
  path: string[];
  original: ManifestEdit["value"];
  redacted: ManifestEdit["value"];
}

export interface Redacted {
  text: string;
  /** The keys whose credentials are gone. */
  omitted: string[];
}

const QUOTED_SETTING = /(([\w-]+)["']?\s*=\s*["'])([^"'\\\n]+)(?=["'])/g;

/** A credential becomes a `${VARIABLE}`, so the manifest still works for whoever sets that. */
export async function withoutSecrets(manifest: string): Promise<Redacted> {
  const redactions = findRedactions(manifest);
  const edited = await editManifest(
    manifest,
    redactions.map(({ path, redacted }) => editAt(path, redacted)),
  );
  return { text: withoutStraySecrets(edited), omitted: redactions.map(({ path }) => formatKey(path)) };
}

/** Where a server or dependency of the project differs from the saved one only by credentials, it keeps those. */
export async function withLocalSecrets({ text, omitted }: Redacted, local: string): Promise<Redacted> {
  const [saved, ours] = [text, (await withoutSecrets(local)).text].map((toml) => parseToml(toml, refuseManifest));
  // The whole server counts, or its token could be sent to another address under the same name.
  const fitting = findRedactions(local).filter(({ path }) =>
    isSameValue(valueAt(saved, path.slice(0, 3)), valueAt(ours, path.slice(0, 3))),
  );
  const supplied = fitting.map(({ path }) => formatKey(path));
  return {
    text: await editManifest(
      text,
      fitting.map(({ path, original }) => editAt(path, original)),
    ),
    omitted: omitted.filter((key) => !supplied.includes(key)),
  };
}

/** Those in comments and in keys that agentpack ignores. A line that agentpack does act on has been dealt with. */
function withoutStraySecrets(manifest: string): string {
  const meaningOf = (text: string) => {
    const { dependencies, modes, servers } = parseManifest(text);
    return [dependencies, [...modes], [...servers]];
  };
  const lines = manifest.split("\n");
  for (const [index, line] of lines.entries()) {
    const hidden = hideSecretsInText(line).replace(QUOTED_SETTING, (whole, label, name, value) =>
      isSecret(name, value) ? `${label}${HIDDEN}` : whole,
    );
    if (hidden !== line && isSameValue(meaningOf(lines.with(index, hidden).join("\n")), meaningOf(manifest)))
      lines[index] = hidden;
  }
  return lines.join("\n");
}

function findRedactions(manifest: string): Redaction[] {
  const { dependencies, servers } = parseManifest(manifest);
  const document = parseToml(manifest, refuseManifest);
  const candidates: [path: string[], redacted: unknown][] = [];
  for (const { key, source } of dependencies)
    if (source.type === "git") candidates.push([["dependencies", key, "git"], withoutCredentials(source.url)]);
  for (const [name, { definition }] of servers) {
    const add = (path: string[], masked: string | string[] | undefined, variable = `${name}_${path.at(-1)}`) =>
      masked && candidates.push([["mcp", "servers", name, ...path], asReferences(masked, variable)]);
    const hidden = hideSecrets(definition);
    if (hidden.transport === "stdio") {
      add(["command"], hidden.command, `${name}_secret`);
      add(["args"], hidden.args, `${name}_secret`);
      for (const [key, value] of Object.entries(hidden.env)) add(["env", key], value, key);
    } else {
      add(["url"], hidden.url, `${name}_secret`);
      add(["oauth", "client_secret"], hidden.oauth?.clientSecret);
      for (const [key, value] of Object.entries(hidden.headers)) add(["headers", key], value);
    }
  }
  return candidates
    .map(([path, redacted]) => ({ path, redacted, original: valueAt(document, path) }) as Redaction)
    .filter(({ original, redacted }) => original !== undefined && !isSameValue(original, redacted));
}

function asReferences(masked: string | string[], name: string): string | string[] {
  const variable = name.toUpperCase().replace(/\W/g, "_").replace(/^\d/, "_$&");
  let count = 0;
  const refer = (text: string) => text.replaceAll(HIDDEN, () => `\${${variable}${count++ > 0 ? `_${count}` : ""}}`);
  return Array.isArray(masked) ? masked.map(refer) : refer(masked);
}

function editAt(path: string[], value: ManifestEdit["value"]): ManifestEdit {
  return { table: path.slice(0, -1), key: path.at(-1) ?? "", value };
}
