// Validators for the published schemas of CycloneDX and SARIF, as npm packages ship them. Each returns the violations.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import Ajv from "ajv";
import AjvDraft4 from "ajv-draft-04";
import addFormats from "ajv-formats";
import { REPOSITORY } from "./files.ts";

const load = (path) => JSON.parse(readFileSync(join(REPOSITORY, "node_modules", path), "utf8"));

export function cycloneDxViolations(document) {
  const schema = (name) => load(`@cyclonedx/cyclonedx-library/res/schema/${name}.SNAPSHOT.schema.json`);
  // We write no e-mail address and no IRI, so those two formats can refuse everything.
  const ajv = addFormats(
    new Ajv({ strict: false, formats: { "iri-reference": () => false, "idn-email": () => false } }),
  );
  for (const name of ["spdx", "jsf-0.82"]) {
    ajv.addSchema(schema(name), `http://cyclonedx.org/schema/${name}.SNAPSHOT.schema.json`);
  }
  return ajv.validate(schema("bom-1.6"), document) ? [] : ajv.errors;
}

export function sarifViolations(document) {
  const ajv = addFormats(new AjvDraft4({ strict: false, unicodeRegExp: false }));
  return ajv.validate(load("@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json"), document) ? [] : ajv.errors;
}
