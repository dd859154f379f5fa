import type { PackageContent } from "../../model/package/content.ts";
import type { Tree } from "../../model/package/tree.ts";

export const LICENSE_FILE = /^(un)?licen[sc]e|^copying/i;

/** What the package declares, else where its terms are. */
export function describeLicense({ license }: PackageContent, { entries }: Tree): string | undefined {
  const file = entries.find(({ path }) => !path.includes("/") && LICENSE_FILE.test(path));
  return license ?? (file && `see its ${file.path}`);
}
